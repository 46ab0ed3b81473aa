// The source's meshes with the export's: by name, and where that fails, by their vertices.

import type { StackEntry } from "../../../../schemas/objects.js";
import { listAt, sumOf } from "../../../core/math/lists.js";
import { isSameMatrix } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { outsideScene, placeInFile, type Sides } from "../sides.js";
import { withoutCopies, withoutFarProps } from "./copies.js";
import type { MeshGroup } from "./group-alignment.js";
import { faceCount, hasSameFaces, lacksFaces, type PairedGroup, pairGroup } from "./pair-group.js";
import type { PairedMesh } from "./pair-vertices.js";
import { bindingsOf, rebound } from "./rebound.js";
import { otherVariants, shownMesh } from "./variants.js";

/** A mesh that was exported without some of its modifiers. */
export interface UnappliedModifiers {
  /** The mesh as Blender shows it. */
  readonly shown: Mesh;
  readonly modifiers: readonly StackEntry[];
  /** The export, paired with the shown mesh. It says what the missing modifiers cost. */
  readonly againstShown: PairedGroup;
}

export interface PairedMeshes {
  /** Each of the source's meshes, in the form that was exported. */
  readonly sources: readonly Mesh[];
  readonly groups: readonly PairedGroup[];
  readonly meshes: readonly PairedMesh[];
  readonly unapplied: readonly UnappliedModifiers[];
  /** Exported meshes that paired by their vertices, each with a source mesh of another name. */
  readonly renamed: readonly (readonly [source: Mesh, exported: Mesh])[];
  readonly missing: readonly Mesh[];
  readonly unpaired: readonly Mesh[];
}

const hasVertices = (mesh: Mesh): boolean => mesh.vertexCount > 0;

/** By the index of the source's mesh, the exported meshes that have its name. */
export function namesakes({ source, files, rename }: Sides): Map<number, Mesh[]> {
  const offered = new Set([...files.meshNames.values()].flat());
  const indices = new Map(
    source.rig.meshes
      .filter(hasVertices)
      .map(({ name, index }) => [rename(name).find((each) => offered.has(each)), index]),
  );
  const byIndex = new Map<number, Mesh[]>();
  for (const mesh of files.format.keepsMeshesApart ? files.rig.meshes.filter(hasVertices) : []) {
    const index = files.meshNames
      .get(mesh.name)
      ?.map((name) => indices.get(name))
      .find((each) => each !== undefined);
    if (index !== undefined) listAt(byIndex, index).push(mesh);
  }
  return byIndex;
}

/** The same, without the copies that other scenes and instances hold. */
export function meshesByName(sides: Sides): Map<number, Mesh[]> {
  const { meshes } = sides.source.rig;
  return new Map([...namesakes(sides)].map(([index, list]) => [index, withoutCopies(meshes[index], list, sides)]));
}

/** Of a mesh under another name, at least this share must lie on the source's vertices, or it must hold a whole mesh. */
const LEAST_SHARED = 0.5;
/** Each trial pairs a whole group again, so a group of many meshes gets only this many. */
const MOST_TRIALS = 8;

/** Pairs one group. */
type Pair = (group: MeshGroup) => PairedGroup;

/** A group, with those of its sources that it has in a form without some modifiers. */
type FormedGroup = PairedGroup & { readonly unapplied?: readonly UnappliedModifiers[] };

const hasSameShape = (group: PairedGroup, { tolerances }: Sides): boolean =>
  hasSameFaces(group) && group.distance <= tolerances.tolerance;

/** The group with its meshes in the form that the export has, if that is not the one that Blender shows. */
function withExportedForms(shown: PairedGroup, pair: Pair, sides: Sides): FormedGroup {
  if (hasSameShape(shown, sides)) return shown;
  const variants = shown.sources.map((mesh) => [...otherVariants(sides.source.rig, mesh)]);
  // An exporter treats all meshes alike, so those forms come first. Then each mesh is tried alone.
  const alike = [0, -1].map((at) => variants.map((forms) => forms.at(at)));
  const alone = variants.flatMap((forms, at) =>
    forms.map((form) => variants.map((_, i) => (i === at ? form : undefined))),
  );
  const trials = [...alike, ...alone].filter(
    (forms, at, all) =>
      forms.some(Boolean) && at === all.findIndex((other) => other.every((form, i) => form === forms[i])),
  );
  for (const forms of trials.slice(0, MOST_TRIALS)) {
    const group = pair({ sources: shown.sources.map((mesh, at) => forms[at]?.mesh ?? mesh), exports: shown.exports });
    const unapplied = forms.flatMap((form, at) =>
      form?.lacks.length ? { shown: shown.sources[at], modifiers: form.lacks, againstShown: shown } : [],
    );
    if (hasSameShape(group, sides)) return { ...group, unapplied };
  }
  return shown;
}

/** The group paired in another bind pose, if that leaves far fewer vertices without a partner. */
function withExportedBinding(atRest: PairedGroup, pair: Pair, boneOf: Int32Array, sides: Sides): PairedGroup {
  const { sources, exports, meshes } = atRest;
  const fits = hasSameShape(atRest, sides);
  // A posed mesh that follows one bone also fits the rest pose, but in another place.
  if (fits && meshes.every((each) => isSameMatrix(each.toWorld, placeInFile(each.mesh, sides), 1e-3))) return atRest;
  const misfitOf = (group: PairedGroup): number => strayCount(group) + group.distance / sides.tolerances.size;
  let best = atRest;
  for (const binding of bindingsOf(meshes, boneOf, sides).filter(({ moment }) => moment || !fits)) {
    const group = pair({ sources: sources.map((mesh) => rebound(mesh, binding, sides)), exports, binding });
    if (hasSameShape(group, sides) && !group.meshes.some(({ isMisplaced }) => isMisplaced)) return group;
    if (misfitOf(group) < misfitOf(best) / 2 && !fits) best = group;
  }
  return best;
}

/** The last resorts for vertices that are not at their partners' places. The result has the group's own sources. */
function withMovedVertices(given: PairedGroup, pair: Pair, boneOf: Int32Array, sides: Sides): PairedGroup {
  const bound = withExportedBinding(given, pair, boneOf, sides);
  const group = bound.meshes.some(({ strays }) => strays.length > 0) ? pair({ ...bound, followsFaces: true }) : bound;
  if (!group.binding) return group;
  const own = (form: Mesh): Mesh => given.sources[group.sources.indexOf(form)];
  const meshes = group.meshes.map((paired) => ({
    ...paired,
    pairs: paired.pairs.map((pairs) => ({ ...pairs, source: own(pairs.source), rebound: pairs.source })),
  }));
  const gaps = group.gaps.map((each) => ({ ...each, mesh: own(each.mesh) }));
  return { ...group, sources: given.sources, gaps, meshes };
}

/** Pairs meshes whatever their names. Of those that are not `named`, it leaves out any that share too little. */
function byVertices(parts: readonly MeshGroup[], named: Set<Mesh>, pair: Pair, sides: Sides): FormedGroup | undefined {
  const [sources, exports] = [parts.flatMap((part) => part.sources), parts.flatMap((part) => part.exports)];
  if (sources.length === 0 || exports.length === 0) return undefined;
  const all = pair({ sources, exports });
  const reformed = withExportedForms(all, pair, sides);
  if (reformed !== all) return reformed;
  const whole = new Set(all.gaps.filter((gaps) => !lacksFaces(gaps)).map(({ mesh }) => mesh));
  const kept = all.meshes.filter(
    ({ mesh, strays, pairs }) =>
      named.has(mesh) ||
      strays.length <= (1 - LEAST_SHARED) * mesh.vertexCount ||
      pairs.some(({ source, own }) => whole.has(source) && own.length >= source.vertexCount),
  );
  const touched = new Set(kept.flatMap(({ pairs }) => pairs.map(({ source }) => source)));
  // A few vertices of a missing mesh may touch another mesh.
  const found = all.gaps.filter(({ mesh, missingVertices, missingFaces }) => {
    const faces = faceCount(mesh);
    return touched.has(mesh) && (faces > 0 ? missingFaces.length < faces : missingVertices.length < mesh.vertexCount);
  });
  if (found.length === sources.length && kept.length === exports.length) return all;
  if (found.length === 0 || kept.length === 0) return undefined;
  const fewer = pair({ sources: found.map(({ mesh }) => mesh), exports: kept.map(({ mesh }) => mesh) });
  return withExportedForms(fewer, pair, sides);
}

/** The exported vertices that have no partner. Those of a mesh that lies elsewhere count half. */
const strayCount = ({ meshes }: PairedGroup): number =>
  sumOf(meshes, ({ mesh, strays, isMisplaced }) => (isMisplaced ? mesh.vertexCount / 2 : 0) + strays.length);

/** `foreign` are the exported meshes that belong to another armature of the same check. */
export function pairMeshes(boneOf: Int32Array, foreign: ReadonlySet<Mesh>, sides: Sides): PairedMeshes {
  const { rig } = sides.source;
  const { keepsMeshesApart } = sides.files.format;
  const exports = sides.exported.rig.meshes.filter(hasVertices);
  const pair: Pair = (group) => pairGroup(group, boneOf, sides);
  const byName = meshesByName(sides);
  const hasTargets = (mesh: Mesh): boolean =>
    (byName.get(mesh.index) ?? exports).some(({ shapeKeys }) => shapeKeys.length > 1);
  const sources = rig.meshes.map((mesh) => shownMesh(rig, mesh, hasTargets(mesh)));
  const named = new Set([...byName.values()].flat());
  let formed = [...byName].map(([index, list]) =>
    withExportedForms(pair({ sources: [sources[index]], exports: list }), pair, sides),
  );

  // Meshes that were renamed, joined or split are among those that their names did not settle.
  const unsettled = formed.filter((group) => strayCount(group) > 0 || group.gaps.some(lacksFaces));
  const outside = outsideScene("mesh", sides);
  const unseen = new Set([...namesakes(sides).values()].flat().filter(({ name }) => outside.has(name)));
  const others = exports.filter((mesh) => !named.has(mesh) && !foreign.has(mesh) && !unseen.has(mesh));
  const nameless: MeshGroup = {
    sources: sources.filter((mesh) => hasVertices(mesh) && !byName.has(mesh.index)),
    exports: withoutFarProps(others, sides),
  };
  if (unsettled.length > 1 || nameless.sources.length + nameless.exports.length > 0) {
    const mixed = byVertices([...unsettled, nameless], keepsMeshesApart ? named : new Set(exports), pair, sides);
    const namedCount = sumOf(unsettled, (group) => group.exports.length);
    const gains = mixed && (mixed.exports.length > namedCount || strayCount(mixed) < sumOf(unsettled, strayCount));
    if (gains) formed = [...formed.filter((group) => !unsettled.includes(group)), mixed];
  }

  const groups = formed.map((group) => withMovedVertices(group, pair, boneOf, sides));
  const meshes = groups.flatMap((group) => group.meshes);
  const [found, paired] = [groups.flatMap((group) => group.sources), new Set(meshes.map(({ mesh }) => mesh))];
  for (const mesh of found) sources[mesh.index] = mesh;
  const renamed = (keepsMeshesApart ? meshes : []).flatMap(({ mesh, pairs }) =>
    pairs.flatMap(({ source }) => (byName.get(source.index)?.includes(mesh) ? [] : [[source, mesh] as const])),
  );
  const unapplied = formed.flatMap((group) => group.unapplied ?? []);
  const missing = sources.filter((mesh) => hasVertices(mesh) && !found.includes(mesh));
  return {
    sources,
    groups,
    meshes,
    unapplied,
    renamed,
    missing,
    unpaired: exports.filter((mesh) => !paired.has(mesh)),
  };
}
