// SMD files, joined by their nodes' names into one document.
import type { Bone } from "../../../../../schemas/bone.js";
import { FORMAT, type RigDocument } from "../../../../../schemas/document.js";
import type { DocumentTrack } from "../../../../../schemas/motion.js";
import { type Compiler, profileOf } from "../../../../../schemas/targets.js";
import { IssueList } from "../../../../core/issues/issue-list.js";
import { inFile, refuse, withinFile } from "../../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../../core/issues/wording.js";
import { eulerToMatrix } from "../../../../core/math/euler.js";
import {
  createMatrix,
  createQuaternion,
  IDENTITY,
  inverseOf,
  type Mat4,
  product,
  type Rows,
  toRows,
} from "../../../../core/math/matrix.js";
import { matrixToQuaternion, toWxyz } from "../../../../core/math/transform.js";
import { parentsFirst } from "../../../../core/model/skeleton.js";
import { documentBudgets } from "../../budget.js";
import type { ReadRequest } from "../../format.js";
import type { Imported } from "../../imported.js";
import { namesOfDocument } from "../../rig/format.js";
import { freeName, uniqueNames } from "../../unique-names.js";
import { foldCase } from "../compiler.js";
import { sequenceNames, stemOf, withoutCollisionMesh } from "../model-files.js";
import { Lines, type SmdContext } from "./lines.js";
import { readNodes, readSkeleton, type SmdNode, type SmdNodes } from "./skeleton.js";
import { readTriangles, type SmdMesh } from "./triangles.js";

export interface SmdFile {
  /** Each has a pose at the first frame. */
  readonly nodes: readonly SmdNode[];
  readonly frames: readonly number[];
  /** If it has the section `triangles`, even an empty one. */
  readonly mesh: SmdMesh | undefined;
}

function fillFirstFrame(nodes: readonly SmdNode[], first: number, issues: IssueList): void {
  const unposed = nodes.filter((node) => node.frames[0] !== first);
  for (const node of unposed) {
    node.frames.unshift(first);
    node.poses.unshift(0, 0, 0, 0, 0, 0);
  }
  if (unposed.length === 0) return;
  const bones = unposed.map((node) => node.name);
  const message = `The first frame has no pose for ${quoteAll(bones)}; the identity was used.`;
  issues.add("MISSING_POSE", message, { line: unposed[0].line, bone: bones[0], bones });
}

export function parseSmd(bytes: Uint8Array, reading: SmdContext): SmdFile {
  const { engine, issues } = reading;
  if (engine.compiler && bytes.subarray(0, 4).includes(0)) {
    issues.add("COMPILER_REJECTS", "The file is UTF-16, which the compiler cannot read. Save it as ASCII or UTF-8.");
  }
  const lines = new Lines(bytes, issues);
  const seen = new Set<string>();
  let nodes: SmdNodes | undefined;
  let frames: number[] | undefined;
  let mesh: SmdMesh | undefined;
  const nodesFor = (section: string): SmdNodes => nodes ?? lines.fail(`"nodes" must come before "${section}"`);
  while (lines.next()) {
    const section = lines.keyword;
    if (seen.has(section)) lines.fail(`there is a second ${quote(section)}`);
    seen.add(section);
    if (section === "version") {
      const version = lines.whole(1, "the version");
      if (version < 1 || version > 3) lines.fail(`version ${version} is not read`, "UNSUPPORTED_FORMAT");
    } else if (section === "nodes") nodes = readNodes(lines, reading);
    else if (section === "skeleton") frames = readSkeleton(lines, nodesFor(section), reading);
    else if (section === "triangles") mesh = readTriangles(lines, nodesFor(section), reading);
    else if (section === "vertexanimation") {
      issues.add("DATA_DROPPED", "The section vertexanimation was left out.", { line: lines.number });
      while (lines.nextIn(section));
    } else lines.fail(`expected version, nodes, skeleton or triangles, got ${quote(lines.text)}`);
  }
  if (seen.size === 0) refuse("MALFORMED_BODY", "The SMD file is empty.");
  if (!nodes || (!frames && !mesh)) {
    return lines.fail(`the file ends without "${nodes ? "skeleton" : "nodes"}", so it may be cut short`);
  }
  const listed = [...nodes.values()];
  const allFrames = frames?.length ? frames : [0];
  fillFirstFrame(listed, allFrames[0], issues);
  return { nodes: listed, frames: allFrames, mesh };
}

interface NamedFile extends SmdFile {
  readonly name: string | undefined;
}

/** An animation may spell a bone in another case. Each node gets the spelling of the first file that names it. */
function joinNames(files: readonly NamedFile[], compiler: Compiler | undefined, issues: IssueList): void {
  const exact = new Set<string>();
  const byFolded = new Map<string, string>();
  for (const { name: file, nodes } of files) {
    const taken = new Set(nodes.map(({ name }) => name));
    for (const node of nodes) {
      const { name, line } = node;
      const known = byFolded.get(foldCase(name));
      if (known === undefined || exact.has(name) || taken.has(known)) continue;
      node.name = known;
      taken.add(known);
      if (compiler !== "goldsrc") continue;
      const message = `SMD line ${line}: ${quote(name)} is ${quote(known)} in an earlier file. To GoldSrc's compiler, which minds the case, it is another bone.`;
      issues.add("COMPILER_REJECTS", message, { file, line, bone: known }, `case ${file}`);
    }
    for (const { name } of nodes) {
      exact.add(name);
      if (!byFolded.has(foldCase(name))) byFolded.set(foldCase(name), name);
    }
  }
}

/** The first file that has a node gives its rest. */
function joinBones(files: readonly NamedFile[]): Bone[] {
  const bones = new Map<string, Bone>();
  for (const file of files) {
    for (const { name, parent: place, poses, line } of file.nodes) {
      const parent: SmdNode | undefined = file.nodes[place];
      const [x, y, z, aboutX, aboutY, aboutZ] = poses;
      const bone: Bone = bones.get(name) ?? {
        name,
        parent: parent?.name ?? null,
        rest: { location: [x, y, z], rotation_euler: [aboutX, aboutY, aboutZ] },
      };
      bones.set(name, bone);
      if (bone.parent === (parent?.name ?? null)) continue;
      const [here, there] = [parent?.name, bone.parent].map((each) => (each ? `a child of ${quote(each)}` : "a root"));
      const message = `SMD line ${line}: ${quote(name)} is ${here} here, and ${there} in an earlier file. Export them from one skeleton.`;
      refuse("INVALID_FIELD", message, { file: file.name, line, bone: name });
    }
  }
  return [...bones.values()];
}

/** A further reference file is bound in its own first frame. */
function inverseBindsOf({ nodes }: SmdFile): Rows[] {
  const toModel: Mat4[] = [];
  for (const node of parentsFirst(nodes.map(({ parent }) => parent))) {
    const { parent, poses } = nodes[node];
    const toParent = eulerToMatrix(createMatrix(), poses, "XYZ", 3);
    toParent.set(poses.slice(0, 3), 12);
    toModel[node] = product(toModel[parent] ?? IDENTITY, toParent);
  }
  return toModel.map((matrix) => toRows(inverseOf(matrix)));
}

const [turn, rotation] = [createMatrix(), createQuaternion()];

/** A node that a frame leaves out stays as it was, so its pose is repeated just before its next one. */
function tracksOf({ nodes, frames }: SmdFile, fps: number): DocumentTrack[] {
  const previous = new Map(frames.map((frame, index) => [frame, frames[index - 1]]));
  const last = frames[frames.length - 1];
  return nodes.flatMap(({ name, frames: own, poses }) => {
    const [seconds, locations, rotations]: number[][] = [[], [], []];
    own.forEach((frame, key) => {
      const heldUntil = previous.get(own[key + 1]) ?? last;
      matrixToQuaternion(rotation, eulerToMatrix(turn, poses, "XYZ", 6 * key + 3));
      for (const at of heldUntil > frame ? [frame, heldUntil] : [frame]) {
        seconds.push(at / fps);
        locations.push(...poses.slice(6 * key, 6 * key + 3));
        rotations.push(...toWxyz(rotation));
      }
    });
    const times = Float64Array.from(seconds);
    return [
      { bone: name, path: "location", times, values: Float64Array.from(locations) },
      { bone: name, path: "rotation_quaternion", times, values: Float64Array.from(rotations) },
    ];
  });
}

/** With the profile of an engine that has a compiler, the files are read as that compiler reads them. */
export function readSmd({ files: given, fps = 30, isExact, target, issues, limits }: ReadRequest): Imported {
  const sources = isExact ? given : withoutCollisionMesh(given, issues);
  const [engine, { vertices }] = [profileOf({ target }), documentBudgets(limits)];
  const files = sources.map(({ name, bytes }): NamedFile => {
    const found = new IssueList();
    const file = withinFile(name, () => parseSmd(bytes, { vertices, engine, issues: found, limits }));
    issues.addAll(found.toArray().map((issue) => inFile(issue, name)));
    return { ...file, name };
  });
  const references = files.filter((file) => file.mesh);
  joinNames([...references, ...files.filter((file) => !file.mesh)], engine.compiler, issues);
  const bones = joinBones([...references, ...files]);
  const namesOf = (some: readonly NamedFile[], unnamed: string, what: string): string[] =>
    uniqueNames(
      some.map((file, index) => stemOf(file) || `${unnamed}_${index}`),
      what,
      issues,
    );

  const meshNames = namesOf(references, "mesh", "reference files");
  const meshes = references.flatMap((file, index) =>
    file.mesh?.positions.length
      ? {
          name: meshNames[index],
          ...file.mesh,
          vertex_groups: file.nodes.map(({ name }) => name),
          ...(index > 0 && { inverse_bind_matrices: inverseBindsOf(file) }),
        }
      : [],
  );
  const animations = files.filter((file) => !file.mesh || file.frames.length > 1);
  const clipNames = namesOf(animations, "animation", "animation files");
  const document: RigDocument = {
    format: FORMAT,
    fps,
    conventions: { axes: "source", meters_per_unit: 1 },
    armature: { name: freeName("Armature", meshNames), bones },
    meshes,
    clips: animations.map((file, index) => ({ name: clipNames[index], tracks: tracksOf(file, fps) })),
  };
  return { document, ...namesOfDocument(document), clipNames: sequenceNames(meshNames, clipNames) };
}
