// Reading rigproof.json, and adding to it without disturbing what the user wrote.
import { readFile } from "node:fs/promises";
import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  type JSONVisitor,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
  stripComments,
  visit,
} from "jsonc-parser";
import type { z } from "zod";
import { PROJECT_FORMAT, type Project, projectSchema } from "../../../../schemas/project.js";
import { decodeText, toUtf8 } from "../../../assets/document/decode/text.js";
import { entryText, parseEntry, splitEntries } from "../../../core/issues/allow-entry.js";
import { expectation, pointerTo, quote } from "../../../core/issues/wording.js";
import { failedTo, UsageError } from "../exit.js";
import { writeOutputs } from "../output.js";

export interface ProjectFile {
  readonly text: string;
  readonly project: Project;
}

const SYNTAX = { allowTrailingComma: true };
const NEW_FILE = `{\n  "format": ${PROJECT_FORMAT}\n}\n`;
const MOST_FAULTS_SHOWN = 10;

interface Fault {
  readonly offset: number;
  readonly message: string;
}

/** JSON keeps only the last of two equal keys, which could drop a `deny` without a word. */
function repeatedKeys(text: string): Fault[] {
  const [seen, faults] = [new Set<string>(), [] as Fault[]];
  const visitor: JSONVisitor = {
    onObjectProperty(key, offset, _length, _line, _column, pathOf) {
      const pointer = pointerTo([...pathOf(), key]);
      if (seen.has(pointer)) faults.push({ offset, message: `${quote(key)} is given twice` });
      seen.add(pointer);
    },
  };
  visit(text, visitor, SYNTAX);
  return faults;
}

function faultOf(issue: z.core.$ZodIssue, tree: Node): Fault {
  const isUnknown = issue.code === "unrecognized_keys";
  const path = (isUnknown ? [...issue.path, issue.keys[0]] : issue.path) as JSONPath;
  const message = isUnknown ? "there is no such setting here" : expectation(issue.message);
  const { offset } = findNodeAtLocation(tree, path) ?? findNodeAtLocation(tree, path.slice(0, -1)) ?? tree;
  return { offset, message: path.length > 0 ? `${pointerTo(path)}: ${message}` : message };
}

export function parseProject(text: string, path: string): ProjectFile {
  const refuse = (faults: readonly Fault[]): never => {
    const lines = faults
      .slice(0, MOST_FAULTS_SHOWN)
      .map(({ offset, message }) => `line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${message}`);
    throw new UsageError(`${path} cannot be used.`, lines);
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, SYNTAX) as Node;
  if (errors.length > 0) {
    const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    refuse([{ offset: errors[0].offset, message: `not valid JSON (${words.toLowerCase()})` }]);
  }
  const { data, error } = projectSchema.safeParse(parse(text, [], SYNTAX));
  const faults = [...repeatedKeys(text), ...(error?.issues ?? []).map((issue) => faultOf(issue, tree))];
  return data && faults.length === 0 ? { text, project: data } : refuse(faults);
}

/** A folder without the file has the default settings. */
export async function readProjectFile(path: string): Promise<ProjectFile> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? Buffer.from(NEW_FILE) : failedTo(`read ${path}`)(error),
  );
  let text: string;
  try {
    text = decodeText(toUtf8(bytes));
  } catch (error) {
    throw new UsageError(`${path} cannot be used. ${(error as Error).message}`);
  }
  return parseProject(text, path);
}

/** The text with a rule for this key, and with these entries in its `allow`. Each replaces any of its code and name. */
export function withEntries(text: string, key: string, entries: readonly string[]): string {
  const path = ["assets", key, "options", "allow"];
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent[0] === " " ? indent.length : 4 };
  // What is put last would come between the last item and a comment on its line, so it goes first.
  const set = (before: string, at: JSONPath, value: unknown, isArrayInsertion = false): string => {
    const getInsertionIndex = (keys: string[]): number => (stripComments(before) === before ? keys.length : 0);
    return applyEdits(before, modify(before, at, value, { formattingOptions, isArrayInsertion, getInsertionIndex }));
  };
  const nodeAt = (within: string, at: JSONPath) => findNodeAtLocation(parseTree(within, [], SYNTAX) as Node, at);
  if (entries.length === 0) return nodeAt(text, path.slice(0, 2)) ? text : set(text, path.slice(0, 2), {});
  const existing = nodeAt(text, path);
  const listed = existing?.type === "array" ? text : set(text, path, existing ? splitEntries(existing.value) : []);
  const subjectOf = (entry: string): string => entryText({ ...parseEntry(entry), cap: undefined, count: undefined });
  return entries.reduceRight((before, entry) => {
    const index = nodeAt(before, path)?.children?.findIndex(({ value }) => subjectOf(value) === subjectOf(entry)) ?? -1;
    return set(before, [...path, Math.max(0, index)], entry, index < 0);
  }, listed);
}

/** Another job or another shard may be about to change the same file. */
export async function whileLocked(path: string, work: () => Promise<void>): Promise<void> {
  const { lock } = await import("proper-lockfile");
  const retries = { retries: 200, minTimeout: 20, maxTimeout: 200, randomize: true };
  const release = await lock(path, { realpath: false, retries }).catch((error: Error) => {
    throw new UsageError(`Cannot write ${path}: ${error.message}`);
  });
  await work().finally(release);
}

export const editProjectFile = (path: string, edit: (text: string) => string): Promise<void> =>
  whileLocked(path, async () => {
    const { text } = await readProjectFile(path);
    const edited = edit(text);
    if (edited !== text) await writeOutputs([{ path, chunks: [edited] }]);
  });
