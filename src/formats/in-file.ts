import type { Issue } from "../issues/issue-list.js";
import { Refusal } from "../issues/refusal.js";

/** The issue, saying which file it is in unless it already does. */
export const inFile = (issue: Issue, file: string | undefined): Issue =>
  file === undefined || issue.file !== undefined ? issue : { ...issue, file };

/** What to throw for an error that was met in a file. */
export const errorInFile = (error: unknown, file: string | undefined): unknown =>
  error instanceof Refusal ? new Refusal(error.issues.map((issue) => inFile(issue, file))) : error;

/** A path's last step, whichever way its slashes lean. */
export const baseName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
