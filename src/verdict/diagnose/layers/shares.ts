// Measures each fault's share of the error: how far the export moves when that fault alone is mended.
import { longestAxis } from "../../../core/math/axes.js";
import { groupBy } from "../../../core/math/lists.js";
import { IDENTITY, type Mat4 } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import { matrixDistance, pointsDifference } from "../../../runtime/compare/differences.js";
import type { Difference } from "../../difference/difference.js";
import type { MeshDifference } from "../../difference/meshes.js";
import type { VertexPairs } from "../../pairing/meshes/pair-vertices.js";
import type { Blamed, Share } from "../accounts.js";
import { truncatedTo } from "../causes/weights.js";
import { type Blame, detailsOf, type Fault, keyOf } from "../fault.js";
import { largest } from "../mismatch.js";
import { Replay } from "../mistakes/replay.js";
import type { ExaminedClip } from "./clip.js";
import { type Correction, MendedExport, type MeshFault } from "./mended-export.js";
import { nameMesh } from "./meshes.js";
import { skinningFaults } from "./skinning.js";

/** The largest share of each cause, by its key, and the error that is left with every fault accounted for. */
export class Shares {
  readonly byKey = new Map<string, Share & { error: number }>();
  residual = 0;

  note(key: string, { fault, blamed }: Blamed, error: number, moment: Moment, vertex?: number): void {
    if (error > (this.byKey.get(key)?.error ?? 0)) this.byKey.set(key, { fault, blamed, error, moment, vertex });
  }
}

/** Faults of one cause as one. Only what is true of them all is true of it. */
function byCause<Item extends { fault: Fault; blamed: Blame | readonly Blame[] }>(all: readonly Item[]) {
  return [...groupBy(all, ({ fault }) => keyOf(fault))].map(([key, items]) => {
    const also = items[0].fault.also?.filter((code) => items.every(({ fault }) => fault.also?.includes(code)));
    return { key, items, fault: { ...items[0].fault, also }, blamed: items.flatMap(({ blamed }) => blamed) };
  });
}

const apart = (a: Float32Array, actual: Uint32Array, b: Float32Array, expected = actual) =>
  pointsDifference(a, b, IDENTITY, Infinity, { actual, expected });

export class ShareMeter {
  readonly #export: MendedExport;
  readonly faultsOf = oncePer((mesh: MeshDifference) => nameMesh(this.difference, mesh));

  /** An exported mesh as it is, without each cause of its own, and without them all. */
  readonly #variantsOf = oncePer((mesh: MeshDifference) => {
    const [base, faults] = [mesh.bound(), this.faultsOf(mesh)];
    const without = (some: readonly MeshFault[]) =>
      this.#export.skinnerOf(some.reduce((given, { mend }) => mend(given), base));
    const causes = new Map(byCause(faults).map((cause) => [cause.key, { ...cause, skin: without(cause.items) }]));
    const asFound = without([]);
    return { asFound, causes, mended: causes.size > 1 ? without(faults) : ([...causes.values()][0]?.skin ?? asFound) };
  });

  /** A mesh of the source as a file could hold it, and the same with each of the things that a file cannot. */
  readonly #replaysOf = oncePer((mesh: Mesh) => {
    const { pairing, source, meshes } = this.difference;
    const faults = skinningFaults(pairing, mesh);
    // Another way of skinning costs what it does to the weights that the export has.
    const most = meshes
      .filter(({ parts }) => parts.some((part) => part.source === mesh))
      .flatMap((each) => this.faultsOf(each).map(({ fault }) => detailsOf(fault)?.influences))
      .find((each) => typeof each === "number");
    const cut = most === undefined ? [] : [truncatedTo(most)];
    const plain = new Replay(source.rig, faults);
    const each = faults.map((one, at) => {
      return { ...one, key: keyOf(one.fault), replay: new Replay(source.rig, [...faults.toSpliced(at, 1), ...cut]) };
    });
    return { plain, asExported: cut.length > 0 ? new Replay(source.rig, [...faults, ...cut]) : plain, each };
  });

  constructor(private readonly difference: Difference) {
    this.#export = new MendedExport(difference);
  }

  /** Adds one frame of a clip whose keys have been named to the shares of some source meshes, and of some sets of nodes. */
  measurerOf(clip: ExaminedClip) {
    const { tree, source, rests, meshes: all, pairing } = this.difference;
    const mended = this.#export;
    const ofKeys = new Map(byCause(clip.suspects.flatMap(({ faults }) => faults)).map((cause) => [cause.key, cause]));
    const keyOfFault = new Map([...ofKeys].flatMap(([key, { items }]) => items.map((item) => [item, key])));
    const { rotationRadius } = pairing.tolerances;
    const moved = (node: number, from: Mat4): number =>
      matrixDistance(from, mended.worlds[node], longestAxis(rests.wanted[node]), rotationRadius);
    const farthest = (nodes: readonly number[], from: readonly Mat4[]) =>
      largest(nodes.map((at) => moved(at, from[at])));

    return (at: number, ofMeshes: ReadonlyMap<Mesh, Shares>, ofNodes: ReadonlyMap<readonly number[], Shares>): void => {
      const { source: moment, exported } = clip.frames[at];
      if (!exported) return;
      source.evaluate(moment);
      tree.play(exported);
      tree.want(source.pose);
      const corrections = clip.suspects.flatMap(({ series, faults }) => {
        let after = series.wanted(at);
        return faults.map((each): Correction & { key?: string } => {
          const before = after;
          after = each.make(before, at, series);
          const added = before.map((value, i) => value - after[i]);
          return { key: keyOfFault.get(each), keyable: series.keyable, added };
        });
      });
      mended.pose([]);
      const worlds = mended.worlds.map((world) => world.slice());
      const meshes = all.flatMap((mesh) => {
        const parts = mesh.parts.filter((part) => ofMeshes.has(part.source));
        const variants = parts.length > 0 && this.#variantsOf(mesh);
        return variants ? { ...variants, parts, found: variants.asFound().slice() } : [];
      });

      for (const key of new Set([...ofKeys.keys(), ...meshes.flatMap(({ causes }) => [...causes.keys()])])) {
        const inKeys = ofKeys.get(key);
        mended.pose(corrections.filter((each) => each.key === key));
        if (inKeys) for (const [nodes, shares] of ofNodes) shares.note(key, inKeys, farthest(nodes, worlds), moment);
        for (const { causes, asFound, parts, found } of meshes) {
          const cause = causes.get(key) ?? inKeys;
          if (!cause) continue;
          const positions = (causes.get(key)?.skin ?? asFound)();
          for (const { source: mesh, own, partners } of parts) {
            const { distance, worst } = apart(positions, own, found);
            ofMeshes.get(mesh)?.note(key, cause, distance, moment, partners[own.indexOf(worst)]);
          }
        }
      }

      mended.pose(corrections);
      for (const [nodes, shares] of ofNodes)
        shares.residual = Math.max(shares.residual, farthest(nodes, tree.wantedWorld.at));
      for (const { mended: skin, parts } of meshes) {
        const positions = skin();
        for (const part of parts) this.#measureSkinning(part, positions, moment, ofMeshes.get(part.source) as Shares);
      }
    };
  }

  /** `positions` are the export's with every value mended. */
  #measureSkinning(part: VertexPairs, positions: Float32Array, moment: Moment, shares: Shares): void {
    const { source, own, partners } = part;
    const { source: played, pairing } = this.difference;
    const { plain, asExported, each } = this.#replaysOf(source);
    const skin = (replay: Replay): Float32Array => {
      replay.takePose(played);
      return replay.skin(source.index, "world").positions;
    };
    const left = (wanted: Float32Array): number => apart(wanted, partners, positions, own).distance;
    const residual = left(skin(plain));
    // A file that has a way of its own to do what Blender does is nearer to Blender than to plain skinning.
    const fromBlender =
      residual > pairing.tolerances.tolerance ? left(played.skin(source.index, "world").positions) : Infinity;
    const isPlain = residual < fromBlender / 20;
    shares.residual = Math.max(shares.residual, isPlain ? residual : fromBlender);
    if (!isPlain) return;
    const exported = skin(asExported);
    for (const one of each) {
      const { distance, worst } = apart(skin(one.replay), partners, exported);
      shares.note(one.key, one, distance, moment, worst);
    }
  }
}
