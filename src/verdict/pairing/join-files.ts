// Several exported files as one asset. As in an engine, every clip plays on the model's nodes of the same names.
import type { Bone } from "../../../schemas/bone.js";
import type { Limits } from "../../../schemas/limits.js";
import type { DocumentTrack } from "../../../schemas/motion.js";
import type { DocumentObject } from "../../../schemas/objects.js";
import { compile } from "../../assets/document/compile/compile.js";
import type { InputFile } from "../../assets/document/parts.js";
import { isImportSettings, modelFileOf, settingsOfModel } from "../../assets/formats/import-settings.js";
import { type ImportSettings, type LoadedFiles, loadModels } from "../../assets/formats/load-files.js";
import { uniqueNames } from "../../assets/formats/unique-names.js";
import { IssueList } from "../../core/issues/issue-list.js";
import { errorInFile, refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import { isSameMatrix } from "../../core/math/matrix.js";
import { blenderToSystem } from "../../core/model/coordinate-system.js";
import { type Mesh, totalVertices } from "../../core/model/mesh.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";

/** From a file's names in its own document to those in the joined one. */
type Renaming = ReadonlyMap<string, string>;

/** For each bone, the file's own names from the root down to it. Two characters differ in these. */
function pathsOf({ rig: { skeleton }, boneNames }: LoadedFiles): string[] {
  const paths: string[] = [];
  for (const [bone, { name }] of skeleton.bones.entries()) {
    const parent = skeleton.parents[bone];
    paths.push(`${parent === NONE ? "" : paths[parent]}\n${boneNames.get(name) ?? name}`);
  }
  return paths;
}

const isSameList = (a: ArrayLike<number>, b: Float32Array): boolean =>
  a.length === b.length && b.every((value, at) => value === a[at]);

/** In a file of clips, a mesh of one vertex stands in for the model's, so that its morph targets can have tracks. */
const isCopyOf = (a: Mesh, b: Mesh): boolean =>
  a.name === b.name &&
  a.shapeKeys.length === b.shapeKeys.length &&
  (b.vertexCount === 1 || (isSameList(a.positions, b.positions) && isSameList(a.weights.values, b.weights.values)));

function renamingFor(added: readonly { name: string }[], taken: readonly string[]): Renaming {
  const names = added.map(({ name }) => name);
  const unique = uniqueNames([...taken, ...names], "").slice(taken.length);
  return new Map(names.map((name, at) => [name, unique[at]]));
}

function joined<Value>(
  first: ReadonlyMap<string, Value> | undefined,
  second: ReadonlyMap<string, Value> | undefined,
  names: Renaming,
): Map<string, Value> {
  const added = [...(second ?? [])].filter(([name]) => names.has(name));
  return new Map([...added.map(([name, value]) => [names.get(name) as string, value] as const), ...(first ?? [])]);
}

function refuseIfUnlike(model: LoadedFiles, other: LoadedFiles): void {
  const [ours, theirs] = [model, other].map(({ rig }) => blenderToSystem(rig.document.conventions));
  const isAlike =
    model.format === other.format && isSameMatrix(ours, theirs, 1e-6) && !other.rig.document.actions?.length;
  if (isAlike) return;
  const [first, second] = [model, other].map(({ file }) => (file ? quote(file) : "an unnamed file"));
  const message = `${first} and ${second} differ in their format, axes or unit, so they cannot be one asset. Check each by itself.`;
  refuse("INVALID_PARTS", message);
}

/** The model with the other file's clips, and with those of its meshes that are no copies of the model's. */
function addFile(model: LoadedFiles, other: LoadedFiles, limits: Limits): LoadedFiles {
  refuseIfUnlike(model, other);
  const [into, from] = [model.rig, other.rig];
  const meshes = from.meshes.filter((mesh) => !into.meshes.some((own) => isCopyOf(own, mesh)));
  const isAnimation = meshes.every(({ name }) => into.meshes.some((own) => own.name === name));
  const ownBones = into.skeleton.bones.map(({ name }) => name);
  const ownObjects = into.objects.map(({ name }) => name);

  const byPath = new Map(pathsOf(model).map((path, bone) => [path, ownBones[bone]]));
  const byName = new Set(isAnimation ? ownBones : []);
  const shared = pathsOf(other).flatMap((path, bone) => {
    const { name } = from.skeleton.bones[bone];
    const known = byPath.get(path) ?? (byName.has(name) ? name : undefined);
    return known === undefined ? [] : [[name, known] as const];
  });
  const sharedBones = new Map(shared);
  const newBones = meshes.length > 0 ? from.skeleton.bones.filter(({ name }) => !sharedBones.has(name)) : [];
  const bones = new Map([...shared, ...renamingFor(newBones, ownBones)]);
  const newObjects = meshes.length > 0 ? (from.document.objects ?? []) : [];
  const added = renamingFor([...meshes, ...newObjects], ownObjects);
  const objects = new Map([
    ...ownObjects.map((name) => [name, name] as const),
    ...added,
    [from.objects[ARMATURE].name, ownObjects[ARMATURE]],
  ]);
  const clips = renamingFor([...from.motions.values()], [...into.motions.keys()]);

  const boneNamed = (reference: string | number): string | undefined =>
    bones.get(from.skeleton.bones[from.skeleton.lookup.find(reference)]?.name);
  const placed = <Entry extends DocumentObject>({ parent, parent_bone, ...entry }: Entry): Entry =>
    ({
      ...entry,
      name: added.get(entry.name),
      parent: parent && objects.get(parent),
      parent_bone: parent_bone === undefined ? undefined : boneNamed(parent_bone),
    }) as Entry;
  const movedBone = ({ parent, ...bone }: Bone): Bone => ({
    ...bone,
    id: undefined,
    name: bones.get(bone.name) as string,
    parent: parent === undefined || parent === null ? null : boneNamed(parent),
  });
  const movedTrack = (track: DocumentTrack): DocumentTrack[] => {
    const { bone, object, mesh } = track;
    if (bone === undefined) {
      const [field, own = ""] = object === undefined ? ["mesh", mesh] : ["object", object];
      // A copy of the mesh that differs is compared too, and the model's own mesh must still get the track.
      const names = new Set([objects.get(own), isAnimation && ownObjects.includes(own) ? own : undefined]);
      return [...names].flatMap((name) => (name === undefined ? [] : { ...track, [field]: name }));
    }
    const known = boneNamed(bone);
    if (known !== undefined) return [{ ...track, bone: known }];
    // A node that nothing moves in the model's own file is an object there.
    return ownObjects.includes(String(bone)) ? [{ ...track, bone: undefined, object: String(bone) }] : [];
  };

  const { document } = into;
  const issues = new IssueList();
  issues.addAll([...model.issues.toArray(), ...other.issues.toArray()]);
  const newMeshes = meshes.map(({ entry, groupNames, modifier }) => ({
    ...placed(entry),
    ...(modifier && { vertex_groups: groupNames.map((name) => bones.get(name) ?? name) }),
  }));
  const newClips = (from.document.clips ?? []).map(({ name, tracks }) => ({
    name: clips.get(name) as string,
    tracks: tracks.flatMap(movedTrack),
  }));
  const whole = {
    ...document,
    armature: { ...document.armature, bones: [...document.armature.bones, ...newBones.map(movedBone)] },
    meshes: [...(document.meshes ?? []), ...newMeshes],
    objects: [...(document.objects ?? []), ...newObjects.map(placed)],
    clips: [...(document.clips ?? []), ...newClips],
  };
  const ownClipNames = new Map([...clips.keys()].map((name) => [name, other.clipNames?.get(name) ?? name]));
  const hidden = (other.hidden ?? []).flatMap((each) => {
    const name = (each.kind === "bone" ? bones : each.clip === undefined ? added : objects).get(each.name);
    const isShared = each.kind === "bone" && sharedBones.has(each.name);
    return name === undefined || isShared ? [] : { ...each, name, clip: each.clip && clips.get(each.clip) };
  });
  return {
    ...model,
    rig: compile(whole, issues, limits),
    issues,
    gltf: undefined,
    modelFiles: model.modelFiles?.concat(
      other.modelFiles?.map((file) => ({
        ...file,
        clips: new Set(clips.values()),
        meshes: new Set(added.values()),
        copies: from.meshes.flatMap((mesh) => (meshes.includes(mesh) ? [] : mesh.name)),
        gltf: file.gltf && {
          ...file.gltf,
          meshes: new Map(Array.from(file.gltf.meshes, ([name, each]) => [added.get(name) ?? name, each])),
        },
      })) ?? [],
    ),
    boneNames: joined(model.boneNames, other.boneNames, bones),
    meshNames: joined(model.meshNames, other.meshNames, added),
    clipNames: joined(model.clipNames, ownClipNames, clips),
    hidden: [...(model.hidden ?? []), ...hidden],
    weightSums: joined(model.weightSums, other.weightSums, added),
    mirrored:
      model.mirrored &&
      new Set([...model.mirrored, ...[...(other.mirrored ?? [])].flatMap((name) => added.get(name) ?? [])]),
    steps: (model.steps ?? other.steps) && {
      meshes: joined(model.steps?.meshes, other.steps?.meshes, added),
      bones: joined(model.steps?.bones, other.steps?.bones, bones),
    },
  };
}

/** Reads the files of an export. The one with the most vertices is the model. Throws a Refusal that names the file. */
export async function loadExport(
  given: readonly InputFile[],
  settings: ImportSettings,
  limits: Limits,
  part = "export",
): Promise<LoadedFiles> {
  try {
    const files = given.filter((file) => !isImportSettings(file));
    const models = (await loadModels(files, settings, limits)).map((model, _, all): LoadedFiles => {
      return { ...model, modelFiles: [modelFileOf(model, settingsOfModel(given, model.file, all.length === 1))] };
    });
    const [model, ...others] = models.toSorted((a, b) => totalVertices(b.rig.meshes) - totalVertices(a.rig.meshes));
    return others.reduce((whole, other) => addFile(whole, other, limits), model);
  } catch (error) {
    throw errorInFile(error, part);
  }
}
