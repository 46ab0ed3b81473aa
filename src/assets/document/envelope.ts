// Sorts what a request sent into an operation's parts.
import type { Limits } from "../../../schemas/limits.js";
import { foldSpelling } from "../../../schemas/options.js";
import { Refusal, refuse, withinFile } from "../../core/issues/refusal.js";
import { pointerTo, quote, quoteAll, suggestion } from "../../core/issues/wording.js";
import { fromBase64 } from "./base64.js";
import { decode, inflate } from "./decode/decode.js";
import type { InputFile, PartSpec, Parts } from "./parts.js";
import { isRecord } from "./read/reading.js";
import { fieldOf } from "./read/schema-reader.js";

export const MOST_FILES = 1000;

export interface SentFile extends InputFile {
  readonly part: string;
}

type Fields = Record<string, unknown>;

/**
 * A body that is not a form, already inflated: an object with the parts' names, or else the first part itself. Where
 * that part is a rig and repeats, the body may also be a JSON list of rigs.
 */
export function partsOfBody(body: Uint8Array, specs: readonly PartSpec[], limits: Limits): Parts {
  const [first] = specs;
  const value = decodedBody(body, specs, limits);
  if (first.repeats && first.holds === "rig" && isListOfDocuments(value)) {
    return partsOfEnvelope({ [first.name]: value }, specs, limits);
  }
  const fields = isRecord(value) ? value : undefined;
  const envelope = fields && envelopeOf(fields, specs);
  if (envelope) return partsOfEnvelope(envelope, specs, limits);
  checkRequired({ [first.name]: [{ content: body }] }, specs);
  return { [first.name]: [{ content: fields && first.holds === "rig" ? fields : body }] };
}

export function partsOfFiles(files: readonly SentFile[], specs: readonly PartSpec[], limits: Limits): Parts {
  const parts: Record<string, InputFile[] | undefined> = {};
  let bytes = 0;
  for (const { part, name, content: sent } of files) {
    const spec = specOf(part, specs);
    const earlier = parts[spec.name] ?? [];
    if (earlier.length > 0 && !spec.repeats) refuse("INVALID_PARTS", `The part ${quote(part)} can be given only once.`);
    // Inflated here, so that many small files cannot each swell to the limit.
    const content = sent instanceof Uint8Array ? withinFile(name ?? part, () => inflate(sent, limits)) : sent;
    if (content instanceof Uint8Array) bytes += content.length;
    if (bytes > limits.body_bytes) {
      refuse("BODY_TOO_LARGE", `Together the parts inflate to more than the limit of ${limits.body_bytes} bytes.`);
    }
    earlier.push(name ? { name, content } : { content });
    parts[spec.name] = earlier;
  }
  checkRequired(parts, specs);
  return parts;
}

export const refuseTooManyFiles = (): never =>
  refuse("LIMIT_EXCEEDED", `A request can have at most ${MOST_FILES} files.`);

function decodedBody(body: Uint8Array, specs: readonly PartSpec[], limits: Limits): unknown {
  try {
    return decode(body, limits);
  } catch (error) {
    // Where the body can be the one part, that part's own reader says what is wrong with it.
    if (error instanceof Refusal && specs.slice(1).every((spec) => spec.optional)) return undefined;
    throw error;
  }
}

/** Keys of a rig and of a glTF: such a document may have a stray key that is a part's name. */
const DOCUMENT_KEYS = ["armature", "bones", "asset"];

const hasAny = (value: unknown, keys: readonly string[]): boolean =>
  keys.some((key) => fieldOf(value, key) !== undefined);

const isListOfDocuments = (value: unknown): boolean =>
  Array.isArray(value) && value.length > 0 && value.every((item) => hasAny(item, DOCUMENT_KEYS));

const isFile = (value: unknown): boolean => value instanceof Uint8Array || hasAny(value, ["base64", ...DOCUMENT_KEYS]);

/** The parts by name, or nothing if the body is itself a document. A lone `{name, base64}` is the first part. */
function envelopeOf(fields: Fields, specs: readonly PartSpec[]): Fields | undefined {
  const names = specs.map((spec) => spec.name);
  if (!hasAny(fields, DOCUMENT_KEYS)) {
    if (hasAny(fields, names)) return fields;
    return hasAny(fields, ["base64"]) ? { [names[0]]: fields } : undefined;
  }
  // Taken for an unknown key, an export would go unchecked, and the report would be ok.
  const lost = names.slice(1).find((name) => [fieldOf(fields, name)].flat().some(isFile));
  if (lost === undefined) return undefined;
  return refuse("INVALID_PARTS", `The part ${quote(lost)} is inside the rig. Send {"${names[0]}": …, "${lost}": …}.`);
}

/** An empty list stays one, since that is not the same as leaving an optional part out. */
function partsOfEnvelope(envelope: Fields, specs: readonly PartSpec[], limits: Limits): Parts {
  const empty = Object.keys(envelope).filter((part) => Array.isArray(envelope[part]) && envelope[part].length === 0);
  const given = partsOfFiles(filesOfEnvelope(envelope, specs), specs, limits);
  return { ...Object.fromEntries(empty.map((part) => [specOf(part, specs).name, []])), ...given };
}

function filesOfEnvelope(fields: Fields, specs: readonly PartSpec[]): SentFile[] {
  const files: SentFile[] = [];
  for (const [part, value] of Object.entries(fields)) {
    if (value === null) continue;
    if (Array.isArray(value) && specOf(part, specs).holds === "list") {
      files.push({ part, content: value });
      continue;
    }
    const items = Array.isArray(value) ? value : [value];
    if (files.length + items.length > MOST_FILES) refuseTooManyFiles();
    items.forEach((item, index) => {
      files.push({ part, ...fileOf(item, pointerTo(Array.isArray(value) ? [part, index] : [part])) });
    });
  }
  return files;
}

function fileOf(value: unknown, pointer: string): InputFile {
  if (value instanceof Uint8Array) return { content: value };
  const refuseShape = (): never =>
    refuse("INVALID_PARTS", `The part at ${quote(pointer)} must be a rig, or {name, base64} with text in both.`, {
      pointer,
    });
  if (!isRecord(value)) return refuseShape();
  const [name, base64] = [fieldOf(value, "name"), fieldOf(value, "base64")];
  if (base64 === undefined) return { content: value };
  if (typeof base64 !== "string" || (name != null && typeof name !== "string")) return refuseShape();
  const at = `${pointer}/base64`;
  const content =
    fromBase64(base64.replaceAll("-", "+").replaceAll("_", "/")) ??
    refuse("MALFORMED_BODY", `The text at ${quote(at)} is not base64.`, { pointer: at });
  return { name: name ?? undefined, content };
}

function specOf(part: string, specs: readonly PartSpec[]): PartSpec {
  const spec = specs.find(({ name }) => name === foldSpelling(part));
  if (spec) return spec;
  const names = specs.map((spec) => spec.name);
  const message = `There is no part ${quote(part)}: this route takes ${quoteAll(names)}.${suggestion(part, names)}`;
  return refuse("INVALID_PARTS", message);
}

function checkRequired(parts: Parts, specs: readonly PartSpec[]): void {
  const missing = specs.find((spec) => !spec.optional && !parts[spec.name]);
  if (!missing) return;
  const names = quoteAll(specs.map((spec) => spec.name));
  refuse(
    "INVALID_PARTS",
    `The part ${quote(missing.name)} is missing. Send multipart form data, or a JSON object, with ${names}.`,
  );
}
