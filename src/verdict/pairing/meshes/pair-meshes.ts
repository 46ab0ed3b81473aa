// The source's meshes with the export's: by name, and where that fails, by their vertices.

import type { StackEntry } from "../../../../schemas/objects.js";
import { isSameMatrix } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { outsideScene, type Sides } from "../sides.js";
import { withoutCopies, withoutFarProps } from "./copies.js";
import type { MeshGroup } from "./group-alignment.js";
import { hasSameFaces, lacksFaces, type PairedGroup, pairGroup } from "./pair-group.js";
import type { PairedMesh } from "./pair-vertices.js";
import { bindingsOf, placeInFile, rebound } from "./rebound.js";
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
    if (index !== undefined) byIndex.set(index, [...(byIndex.get(index) ?? []), mesh]);
  }
  return byIndex;
}

/** The same, without the copies that other scenes and instances hold. */
export function meshesByName(sides: Sides): Map<number, Mesh[]> {
  const { meshes } = sides.source.rig;
  return new Map([...namesakes(sides)].map(([index, list]) => [index, withoutCopies(meshes[index], list, sides)]));
}

const strayShare = ({ mesh, strays }: PairedMesh): number => strays.length / mesh.vertexCount;

/** Of a mesh under another name, at least this share must lie on the source's vertices, or it must hold a whole mesh. */
const LEAST_SHARED = 0.5;
/** Each trial pairs a whole group again, so a group of many meshes gets only this many. */
const MOST_TRIALS = 8;

class MeshPairing {
  readonly unapplied: UnappliedModifiers[] = [];

  constructor(
    private readonly boneOf: Int32Array,
    private readonly sides: Sides,
  ) {}

  pair(group: MeshGroup): PairedGroup {
    return pairGroup(group, this.boneOf, this.sides);
  }

  #hasSameShape(group: PairedGroup): boolean {
    return hasSameFaces(group) && group.distance <= this.sides.tolerances.tolerance;
  }

  /** The group with its meshes in the form that the export has, if that is not the one that Blender shows. */
  withExportedForms(shown: PairedGroup): PairedGroup {
    if (this.#hasSameShape(shown)) return shown;
    const { rig } = this.sides.source;
    const variants = shown.sources.map((mesh) => [...otherVariants(rig, mesh)]);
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
      const sources = shown.sources.map((mesh, at) => forms[at]?.mesh ?? mesh);
      const group = this.pair({ sources, exports: shown.exports });
      if (!this.#hasSameShape(group)) continue;
      for (const [at, form] of forms.entries()) {
        if (form?.lacks.length)
          this.unapplied.push({ shown: shown.sources[at], modifiers: form.lacks, againstShown: shown });
      }
      return group;
    }
    return shown;
  }

  /** The group paired in another bind pose, if that leaves far fewer vertices without a partner. */
  #withExportedBinding(atRest: PairedGroup): PairedGroup {
    const { sources, exports, meshes } = atRest;
    const { sides } = this;
    const fits = this.#hasSameShape(atRest);
    // A posed mesh that follows one bone also fits the rest pose, but in another place.
    const isInPlace = (each: PairedMesh): boolean => isSameMatrix(each.toWorld, placeInFile(each, sides), 1e-3);
    if (fits && meshes.every(isInPlace)) return atRest;
    const misfitOf = (group: PairedGroup): number => strayCount([group]) + group.distance / sides.tolerances.size;
    let best = atRest;
    for (const binding of bindingsOf(meshes, this.boneOf, sides).filter(({ moment }) => moment || !fits)) {
      const group = this.pair({ sources: sources.map((mesh) => rebound(mesh, binding, sides)), exports, binding });
      if (this.#hasSameShape(group) && !group.meshes.some(({ isMisplaced }) => isMisplaced)) return group;
      if (misfitOf(group) < misfitOf(best) / 2 && !fits) best = group;
    }
    return best;
  }

  /** The last resorts for vertices that are not at their partners' places. The result has the group's own sources. */
  withMovedVertices(given: PairedGroup): PairedGroup {
    const bound = this.#withExportedBinding(given);
    const hasStrays = bound.meshes.some(({ strays }) => strays.length > 0);
    const group = hasStrays ? this.pair({ ...bound, followsFaces: true }) : bound;
    if (!group.binding) return group;
    const own = (form: Mesh): Mesh => given.sources[group.sources.indexOf(form)];
    return {
      ...group,
      sources: given.sources,
      gaps: group.gaps.map((gaps) => ({ ...gaps, mesh: own(gaps.mesh) })),
      meshes: group.meshes.map((paired) => ({
        ...paired,
        pairs: paired.pairs.map((pairs) => ({ ...pairs, source: own(pairs.source), rebound: pairs.source })),
      })),
    };
  }

  /** Pairs meshes whatever their names, and leaves out those that share too little with the other side. */
  byVertices({ sources, exports }: MeshGroup, isNamed: (exported: Mesh) => boolean): PairedGroup | undefined {
    if (sources.length === 0 || exports.length === 0) return undefined;
    const all = this.pair({ sources, exports });
    const reformed = this.withExportedForms(all);
    if (reformed !== all) return reformed;
    const whole = new Set(all.gaps.filter((gaps) => !lacksFaces(gaps)).map(({ mesh }) => mesh));
    const kept = all.meshes.filter(
      (paired) =>
        isNamed(paired.mesh) ||
        strayShare(paired) <= 1 - LEAST_SHARED ||
        paired.pairs.some(({ source, own }) => whole.has(source) && own.length >= source.vertexCount),
    );
    const touched = new Set(kept.flatMap(({ pairs }) => pairs.map(({ source }) => source)));
    // A few vertices of a missing mesh may touch another mesh.
    const found = all.gaps.filter(({ mesh, missingVertices, missingFaces }) => {
      const faces = (mesh.surface.triangles?.length ?? 0) / 3;
      return touched.has(mesh) && (faces > 0 ? missingFaces.length < faces : missingVertices.length < mesh.vertexCount);
    });
    if (found.length === sources.length && kept.length === exports.length) return all;
    if (found.length === 0 || kept.length === 0) return undefined;
    return this.withExportedForms(
      this.pair({ sources: found.map(({ mesh }) => mesh), exports: kept.map(({ mesh }) => mesh) }),
    );
  }
}

/** The exported vertices that have no partner. Those of a mesh that lies elsewhere count half. */
const strayCount = (groups: readonly PairedGroup[]): number =>
  groups
    .flatMap(({ meshes }) => meshes)
    .reduce((sum, { mesh, strays, isMisplaced }) => sum + (isMisplaced ? mesh.vertexCount / 2 : 0) + strays.length, 0);

/** `foreign` are the exported meshes that belong to another armature of the same check. */
export function pairMeshes(boneOf: Int32Array, foreign: ReadonlySet<Mesh>, sides: Sides): PairedMeshes {
  const { rig } = sides.source;
  const { meshes: exports } = sides.exported.rig;
  const pairing = new MeshPairing(boneOf, sides);
  const byName = meshesByName(sides);
  const hasTargets = (mesh: Mesh): boolean =>
    (byName.get(mesh.index) ?? exports).some(({ shapeKeys }) => shapeKeys.length > 1);
  const shown = rig.meshes.map((mesh) => shownMesh(rig, mesh, hasTargets(mesh)));
  const named = new Set([...byName.values()].flat());
  let groups = [...byName].map(([index, list]) =>
    pairing.withExportedForms(pairing.pair({ sources: [shown[index]], exports: list })),
  );

  // Meshes that were renamed, joined or split are among those that their names did not settle.
  const unsettled = groups.filter((group) => strayCount([group]) > 0 || group.gaps.some(lacksFaces));
  const outside = outsideScene("mesh", sides);
  const unseen = new Set([...namesakes(sides).values()].flat().filter(({ name }) => outside.has(name)));
  const others = exports.filter(
    (mesh) => hasVertices(mesh) && !named.has(mesh) && !foreign.has(mesh) && !unseen.has(mesh),
  );
  const nameless: MeshGroup = {
    sources: shown.filter((mesh) => hasVertices(mesh) && !byName.has(mesh.index)),
    exports: withoutFarProps(others, sides),
  };
  if (unsettled.length > 1 || nameless.sources.length + nameless.exports.length > 0) {
    const before = pairing.unapplied.length;
    const isNamed = (mesh: Mesh): boolean => named.has(mesh) || !sides.files.format.keepsMeshesApart;
    const parts = [...unsettled, nameless];
    const mixed = pairing.byVertices(
      { sources: parts.flatMap((part) => part.sources), exports: parts.flatMap((part) => part.exports) },
      isNamed,
    );
    const namedCount = unsettled.reduce((sum, group) => sum + group.exports.length, 0);
    const gains = mixed && (mixed.exports.length > namedCount || strayCount([mixed]) < strayCount(unsettled));
    if (gains) groups = [...groups.filter((group) => !unsettled.includes(group)), mixed];
    else pairing.unapplied.length = before;
  }

  groups = groups.map((group) => pairing.withMovedVertices(group));

  const sources = [...shown];
  for (const mesh of groups.flatMap((group) => group.sources)) sources[mesh.index] = mesh;
  const [pairedSources, pairedExports] = [
    new Set(groups.flatMap((group) => group.sources)),
    new Set(groups.flatMap((group) => group.exports)),
  ];
  const renamed = (sides.files.format.keepsMeshesApart ? groups : [])
    .flatMap((group) => group.meshes)
    .flatMap(({ mesh, pairs }) =>
      pairs
        .filter(({ source }) => !byName.get(source.index)?.includes(mesh))
        .map(({ source }) => [source, mesh] as const),
    );
  return {
    sources,
    groups,
    unapplied: pairing.unapplied,
    renamed,
    missing: sources.filter((mesh) => hasVertices(mesh) && !pairedSources.has(mesh)),
    unpaired: exports.filter((mesh) => hasVertices(mesh) && !pairedExports.has(mesh)),
  };
}
