import type { Issue } from "./issue-list.js";
import { Refusal } from "./refusal.js";

/** The issue, saying which file it is in unless it already does. */
export const inFile = (issue: Issue, file: string | undefined): Issue =>
  file === undefined || issue.file !== undefined ? issue : { ...issue, file };

/** What to throw for an error that was met in a file. */
export const errorInFile = (error: unknown, file: string | undefined): unknown =>
  error instanceof Refusal ? new Refusal(error.issues.map((issue) => inFile(issue, file))) : error;
