// From a file's content to a rig.
import type { RigDocument } from "../../../schemas/document.js";
import type { Limits } from "../../../schemas/limits.js";
import { type Issue, IssueList } from "../../core/issues/issue-list.js";
import { Refusal } from "../../core/issues/refusal.js";
import type { Rig } from "../../core/model/rig.js";
import { checkSize, compile } from "./compile/compile.js";
import { decode } from "./decode/decode.js";
import type { InputFile } from "./parts.js";
import { readDocument } from "./read/read-document.js";
import { userPointer } from "./read/user-pointer.js";

export interface LoadedRig {
  readonly rig: Rig;
  /** What reading and compiling found. Later stages add to it. */
  readonly issues: IssueList;
  readonly quaternionOrder: "wxyz" | "xyzw";
  /** Left out if the document neither states it nor shows it. */
  readonly matrixOrder?: "row" | "column";
  /** Gives an issue's pointer as the user's document spells it. */
  readonly locate: (issue: Issue) => Issue;
}

function locatorFor(written: unknown): (issue: Issue) => Issue {
  return (issue) =>
    issue.pointer === undefined || issue.file !== undefined
      ? issue
      : { ...issue, pointer: userPointer(written, issue.pointer) };
}

const asItIs = (issue: Issue): Issue => issue;

const loadedOfHandles = new WeakMap<object, LoadedRig>();

/** A rig that has been read and checked once. Every function takes it in place of a document. */
export class RigHandle {
  /** Keeps other objects from passing for one. */
  declare private readonly brand: never;
}

export function handleOf(loaded: LoadedRig): RigHandle {
  const handle = new RigHandle();
  loadedOfHandles.set(handle, loaded);
  return handle;
}

/** Each use adds to the issues, so each gets its own list. */
function reuse(loaded: LoadedRig, limits: Limits): LoadedRig {
  checkSize(loaded.rig.document, limits);
  const issues = new IssueList();
  issues.append(loaded.issues);
  return { ...loaded, issues };
}

/** Throws a Refusal if the content is not a usable rig document. */
export function loadRig({ content, onLoad }: InputFile, limits: Limits): LoadedRig {
  const loaded = content instanceof RigHandle && loadedOfHandles.get(content);
  if (loaded) return reuse(loaded, limits);
  const written = decode(content, limits);
  const issues = new IssueList();
  try {
    const { document, respelled, ...orders } = readDocument(written, issues, limits);
    // Most documents need no locator, and their parsed form can then be freed.
    const locate = respelled ? locatorFor(written) : asItIs;
    const compiled = { rig: compile(document, issues, limits), issues, ...orders, locate };
    onLoad?.(handleOf(compiled));
    return onLoad ? reuse(compiled, limits) : compiled;
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.issues.map(locatorFor(written))) : error;
  }
}

/** Compiles a document that our own code made or changed, and that has nothing to report. */
export const recompile = (document: RigDocument, limits: Limits): Rig => compile(document, new IssueList(), limits);
