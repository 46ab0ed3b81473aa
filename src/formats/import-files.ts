// From files in any format that we read to one canonical document. The format is told from the bytes.
import type { Limits } from "../../schemas/limits.js";
import { decode, inflate } from "../document/decode/decode.js";
import { startsWith } from "../document/decode/text.js";
import type { InputFile } from "../document/parts.js";
import { readDocument } from "../document/read/read-document.js";
import { isRecord } from "../document/read/reading.js";
import { errorInFile, inFile } from "../issues/in-file.js";
import { IssueList } from "../issues/issue-list.js";
import { refuse } from "../issues/refusal.js";
import { quote } from "../issues/wording.js";
import { isGlb, splitGlb } from "./gltf/read/container.js";
import type { Imported, SourceFile } from "./imported.js";
import { looksLikeSmd } from "./smd/read/lines.js";
import { readSmd } from "./smd/read/read-smd.js";

export interface ImportedFiles extends Imported {
  readonly format: "gltf" | "smd" | "rig";
  /** The name of the file that the others serve. */
  readonly file: string | undefined;
  readonly issues: IssueList;
}

export interface ImportSettings {
  /** Default: 24 for glTF and 30 for SMD. A rig document keeps its own. */
  readonly fps?: number;
}

interface Sent {
  readonly name: string | undefined;
  /** Inflated bytes, or a value that is already parsed. */
  readonly content: object;
}

function inflated({ name, content }: InputFile, limits: Limits): Sent {
  const bytes =
    typeof content === "string"
      ? new TextEncoder().encode(content)
      : content instanceof ArrayBuffer
        ? new Uint8Array(content)
        : content;
  return { name, content: bytes instanceof Uint8Array ? inflate(bytes, limits) : bytes };
}

const sourcesOf = (files: readonly Sent[]): SourceFile[] =>
  files.flatMap(({ name, content }) => (content instanceof Uint8Array ? [{ name, bytes: content }] : []));

/** After any byte-order mark and white space: a brace and a key. A buffer's numbers all but never spell that. */
const looksLikeJson = (bytes: Uint8Array): boolean =>
  /^[\s\xef\xbb\xbf\xfe\xff]*\{\s*"/.test(String.fromCharCode(...bytes.subarray(0, 256).filter(Boolean)));

const isModel = ({ name, content }: Sent): boolean =>
  !(content instanceof Uint8Array) ||
  /\.(glb|gltf|smd|json|cbor)(\.gz)?$/i.test(name ?? "") ||
  (!/\.bin$/i.test(name ?? "") && (isGlb(content) || looksLikeJson(content) || looksLikeSmd(content)));

const isSmd = ({ name, content }: Sent): boolean =>
  content instanceof Uint8Array &&
  (looksLikeSmd(content) || (/\.smd$/i.test(name ?? "") && !isGlb(content) && !looksLikeJson(content)));

const FBX = [...new TextEncoder().encode("Kaydara FBX")];

function parseModel({ content }: Sent, limits: Limits): { json: unknown; binary?: Uint8Array } {
  if (!(content instanceof Uint8Array)) return { json: content };
  if (content.length === 0) refuse("MALFORMED_BODY", "The file is empty; expected GLB, glTF, SMD or a rig document.");
  if (startsWith(content, FBX)) refuse("MALFORMED_BODY", "This is an FBX file; expected GLB, glTF or SMD.");
  return isGlb(content) ? splitGlb(content, limits) : { json: decode(content, limits) };
}

function readRig(json: unknown, issues: IssueList, limits: Limits): Imported {
  const { document } = readDocument(json, issues, limits);
  return {
    document,
    boneNames: new Map(document.armature.bones.map(({ name }) => [name, name])),
    meshNames: new Map(document.meshes?.map(({ name }) => [name, [name]])),
  };
}

async function importModel(model: Sent, others: Sent[], fps: number, limits: Limits): Promise<ImportedFiles> {
  const found = new IssueList();
  const { json, binary } = parseModel(model, limits);
  const isGltf =
    (model.content instanceof Uint8Array && isGlb(model.content)) ||
    (isRecord(json) && !("armature" in json || "bones" in json) && ("asset" in json || "nodes" in json));
  const imported = isGltf
    ? await (await import("./gltf/read/read-gltf.js")).readGltf(
        { json, binary, siblings: sourcesOf(others) },
        fps,
        found,
        limits,
      )
    : readRig(json, found, limits);
  const issues = new IssueList();
  issues.addAll(found.toArray().map((issue) => inFile(issue, model.name)));
  return { ...imported, format: isGltf ? "gltf" : "rig", file: model.name, issues };
}

/** One GLB, one glTF with its buffers, one rig document, or SMD files. Throws a Refusal that names the file. */
export async function importFiles(
  files: readonly InputFile[],
  { fps }: ImportSettings,
  limits: Limits,
): Promise<ImportedFiles> {
  const sent = files.map((file) => inflated(file, limits));
  if (sent.length === 0) refuse("INVALID_PARTS", "There is no file to read.");
  if (sent.every(isSmd)) {
    const issues = new IssueList();
    return { ...readSmd(sourcesOf(sent), fps ?? 30, issues, limits), format: "smd", file: sent[0].name, issues };
  }
  const [model = sent[0], second = isSmd(model) ? sent.find((file) => !isSmd(file)) : undefined] = sent.filter(isModel);
  if (second) {
    const names = [model, second].map(({ name }) => (name ? quote(name) : "an unnamed file")).join(" and ");
    refuse("INVALID_PARTS", `${names} cannot be read together. Send one model with its buffers, or only SMD files.`);
  }
  try {
    const others = sent.filter((file) => file !== model);
    return await importModel(model, others, fps ?? 24, limits);
  } catch (error) {
    throw errorInFile(error, model.name);
  }
}
