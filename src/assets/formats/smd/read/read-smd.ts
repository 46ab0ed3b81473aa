// SMD files, joined by their nodes' names into one document.
import type { Bone } from "../../../../../schemas/bone.js";
import { FORMAT } from "../../../../../schemas/document.js";
import type { Limits } from "../../../../../schemas/limits.js";
import type { DocumentTrack } from "../../../../../schemas/motion.js";
import type { EngineProfile } from "../../../../../schemas/targets.js";
import { errorInFile, inFile } from "../../../../core/issues/in-file.js";
import { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { quote } from "../../../../core/issues/wording.js";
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
import { Budget } from "../../budget.js";
import type { Imported } from "../../imported.js";
import type { SourceFile } from "../../source-file.js";
import { uniqueNames } from "../../unique-names.js";
import { sequenceNames, stemOf } from "../model-files.js";
import { joinNames } from "./join-names.js";
import { parseSmd, type SmdFile } from "./parse.js";
import type { SmdNode } from "./skeleton.js";

interface NamedFile extends SmdFile {
  readonly name: string | undefined;
}

/** The first file that has a node gives its rest. */
function joinBones(files: readonly NamedFile[]): Bone[] {
  const bones = new Map<string, Bone>();
  for (const file of files) {
    for (const { name, parent, poses, line } of file.nodes) {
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
  const toModel = new Map<SmdNode | undefined, Mat4>([[undefined, IDENTITY]]);
  return nodes.map((node) => {
    const chain: SmdNode[] = [];
    for (let link: SmdNode | undefined = node; link && !toModel.has(link); link = link.parent) chain.push(link);
    for (const link of chain.reverse()) {
      const toParent = eulerToMatrix(createMatrix(), link.poses, "XYZ", 3);
      toParent.set(link.poses.slice(0, 3), 12);
      toModel.set(link, product(toModel.get(link.parent) as Mat4, toParent));
    }
    return toRows(inverseOf(toModel.get(node) as Mat4));
  });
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
export function readSmd(
  sources: readonly SourceFile[],
  fps: number,
  engine: EngineProfile,
  issues: IssueList,
  limits: Limits,
): Imported {
  const vertices = new Budget(limits.vertices, "vertices", "vertices");
  const files = sources.map(({ name, bytes }): NamedFile => {
    const found = new IssueList();
    try {
      const file = parseSmd(bytes, { vertices, engine, issues: found, limits });
      issues.addAll(found.toArray().map((issue) => inFile(issue, name)));
      return { ...file, name };
    } catch (error) {
      throw errorInFile(error, name);
    }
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
  return {
    document: {
      format: FORMAT,
      fps,
      conventions: { axes: "source", meters_per_unit: 1 },
      armature: { name: uniqueNames([...meshNames, "Armature"], "objects")[meshNames.length], bones },
      meshes,
      clips: animations.map((file, index) => ({ name: clipNames[index], tracks: tracksOf(file, fps) })),
    },
    boneNames: new Map(bones.map(({ name }) => [name, name])),
    clipNames: sequenceNames(meshNames, clipNames),
    meshNames: new Map(meshes.map(({ name }) => [name, [name]])),
  };
}
