// Measures each fault's share of the error: how far the export moves when that fault alone is mended.
import { longestAxis } from "../../../core/math/axes.js";
import { IDENTITY } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment } from "../../../core/model/motion.js";
import { oncePer } from "../../../core/model/once-per.js";
import { matrixDistance, pointsDifference } from "../../../runtime/compare/differences.js";
import type { Difference } from "../../difference/difference.js";
import type { MeshDifference } from "../../difference/meshes.js";
import { truncatedTo } from "../causes/influences-truncated.js";
import { NOTHING_AFFECTED } from "../mistakes/mistake.js";
import { Replay } from "../mistakes/replay.js";
import type { ExaminedClip } from "./clip.js";
import { type Blame, type Fault, keyOf, type MeshFault } from "./fault.js";
import { type Correction, MendedExport } from "./mended-export.js";
import { nameMesh } from "./meshes.js";
import { skinningFaults } from "./skinning.js";

/** What one cause does to one of the source's meshes, or to the bones, in one action. */
export interface Share {
  fault: Fault;
  readonly blamed: readonly Blame[];
  error: number;
  moment: Moment;
  vertex?: number;
}

/** The shares by their cause's key, and the error that is left with every fault accounted for. */
export class Shares {
  readonly byKey = new Map<string, Share>();
  residual = 0;

  note(key: string, group: Pick<Share, "fault" | "blamed">, error: number, moment: Moment, vertex?: number): void {
    const share = this.byKey.get(key) ?? { ...group, error: 0, moment };
    if (error > share.error) Object.assign(share, { error, moment, vertex });
    this.byKey.set(key, share);
  }
}

/** Faults of one cause as one. Only what is true of them all is true of it. */
function grouped<Item extends { fault: Fault }>(items: readonly Item[], blameOf: (item: Item) => readonly Blame[]) {
  const groups = new Map<string, { fault: Fault; blamed: Blame[]; items: Item[] }>();
  for (const item of items) {
    const key = keyOf(item.fault);
    const group = groups.get(key) ?? { fault: item.fault, blamed: [], items: [] };
    group.fault = { ...group.fault, also: group.fault.also?.filter((code) => item.fault.also?.includes(code)) };
    group.blamed.push(...blameOf(item));
    group.items.push(item);
    groups.set(key, group);
  }
  return groups;
}

export class ShareMeter {
  readonly #export: MendedExport;
  readonly faultsOf = oncePer((mesh: MeshDifference) => nameMesh(this.difference, mesh));

  /** An exported mesh as it is, without each cause of its own, and without them all. */
  readonly #variantsOf = oncePer((mesh: MeshDifference) => {
    const base = this.#export.bound(mesh.paired.mesh);
    const faults = this.faultsOf(mesh);
    const without = (some: readonly MeshFault[]) =>
      this.#export.skinnerOf(some.reduce((given, { mend }) => mend(given), base));
    const groups = [...grouped(faults, ({ blamed = [] }) => blamed)];
    const causes = new Map(groups.map(([key, group]) => [key, { ...group, skin: without(group.items) }]));
    const asFound = without([]);
    return { asFound, causes, mended: causes.size > 1 ? without(faults) : ([...causes.values()][0]?.skin ?? asFound) };
  });

  /** A mesh of the source as a file could hold it, and the same with each of the things that a file cannot. */
  readonly #replaysOf = oncePer((mesh: Mesh) => {
    const { pairing, source } = this.difference;
    const faults = skinningFaults(pairing, mesh);
    // Another way of skinning costs what it does to the weights that the export has.
    const cuts = this.difference.meshes
      .filter(({ parts }) => parts.some((part) => part.source === mesh))
      .flatMap((each) => this.faultsOf(each).map(({ fault }) => fault.describe(NOTHING_AFFECTED).details?.influences));
    const cut = cuts
      .filter((most) => typeof most === "number")
      .map((most) => truncatedTo(most))
      .slice(0, 1);
    const replayOf = (some: typeof faults, more = cut) =>
      new Replay(source.rig, [...some.map(({ stages }) => stages), ...more]);
    const plain = replayOf(faults, []);
    const each = faults.map((one) => ({
      ...one,
      blamed: [...(one.blamed ?? [])],
      key: keyOf(one.fault),
      replay: replayOf(faults.filter((other) => other !== one)),
    }));
    return { plain, asExported: cut.length > 0 ? replayOf(faults) : plain, each };
  });

  constructor(private readonly difference: Difference) {
    this.#export = new MendedExport(difference);
  }

  /** The shares in each of these meshes, and in each node, over some frames of a clip whose keys have been named. */
  measure(clip: ExaminedClip, sources: readonly Mesh[], frames: ReadonlySet<number>, ofBones: readonly number[]) {
    const { tree, source, keyables, pairing } = this.difference;
    const mended = this.#export;
    const ofMeshes = new Map(sources.map((mesh) => [mesh, new Shares()]));
    const ofNodes = new Map(keyables.filter(({ kind }) => kind === "bone").map(({ node }) => [node, new Shares()]));
    const wrong = this.difference.meshes.filter(({ parts }) => parts.some((part) => ofMeshes.has(part.source)));
    const partsOf = (mesh: MeshDifference) => mesh.parts.filter((part) => ofMeshes.has(part.source));
    const ofKeys = grouped(
      clip.suspects.flatMap(({ faults }) => faults),
      ({ blamed }) => [blamed],
    );
    const keyOfFault = new Map([...ofKeys].flatMap(([key, { items }]) => items.map((item) => [item, key])));
    const keys = new Set([...ofKeys.keys(), ...wrong.flatMap((mesh) => [...this.#variantsOf(mesh).causes.keys()])]);
    const nodeDistance = (a: Float64Array, b: Float64Array, node: number): number =>
      matrixDistance(a, b, longestAxis(this.difference.rests.wanted[node]), pairing.tolerances.rotationRadius);

    for (const at of new Set([...frames, ...ofBones])) {
      const meshes = frames.has(at) ? wrong : [];
      const { source: moment, exported } = clip.frames[at];
      if (!exported) continue;
      source.evaluate(moment);
      tree.play(exported);
      tree.want(source.pose);
      const corrections = new Map([...ofKeys.keys()].map((key): [string, Correction[]] => [key, []]));
      for (const { series, faults } of clip.suspects) {
        faults.reduce((before, each) => {
          const after = each.make(before, at);
          corrections
            .get(keyOfFault.get(each) as string)
            ?.push([series.keyable, before.map((value, i) => value - after[i])]);
          return after;
        }, series.wanted(at));
      }
      mended.pose([]);
      const worlds = mended.worlds.map((world) => world.slice());
      const found = meshes.map((mesh) => this.#variantsOf(mesh).asFound().slice());

      for (const key of keys) {
        const inKeys = ofKeys.get(key);
        mended.pose(corrections.get(key) ?? []);
        for (const [node, shares] of inKeys ? ofNodes : [])
          shares.note(
            key,
            inKeys as Pick<Share, "fault" | "blamed">,
            nodeDistance(worlds[node], mended.worlds[node], node),
            moment,
          );
        for (const [index, mesh] of meshes.entries()) {
          const { causes, asFound } = this.#variantsOf(mesh);
          const group = causes.get(key) ?? inKeys;
          const positions = group && (causes.get(key)?.skin ?? asFound)();
          for (const { source: own, own: vertices, partners } of positions ? partsOf(mesh) : []) {
            const pairs = { actual: vertices, expected: vertices };
            const { distance, worst } = pointsDifference(
              positions as Float32Array,
              found[index],
              IDENTITY,
              Infinity,
              pairs,
            );
            ofMeshes
              .get(own)
              ?.note(
                key,
                group as Pick<Share, "fault" | "blamed">,
                distance,
                moment,
                partners[vertices.indexOf(worst)],
              );
          }
        }
      }

      mended.pose([...corrections.values()].flat());
      for (const [node, shares] of ofNodes)
        shares.residual = Math.max(shares.residual, nodeDistance(tree.wantedWorld.at[node], mended.worlds[node], node));
      for (const mesh of meshes) {
        const positions = this.#variantsOf(mesh).mended();
        for (const part of partsOf(mesh))
          this.#measureSkinning(part, positions, moment, ofMeshes.get(part.source) as Shares);
      }
    }
    return { ofMeshes, ofNodes };
  }

  /** `positions` are the export's with every value mended. */
  #measureSkinning(
    { source, own, partners }: MeshDifference["parts"][number],
    positions: Float32Array,
    moment: Moment,
    shares: Shares,
  ): void {
    const { plain, asExported, each } = this.#replaysOf(source);
    const skin = (replay: Replay): Float32Array => {
      replay.takePose(this.difference.source, moment);
      return replay.skin(source.index, "world").positions;
    };
    const left = (wanted: Float32Array): number =>
      pointsDifference(wanted, positions, IDENTITY, Infinity, { actual: partners, expected: own }).distance;
    const residual = left(skin(plain));
    // A file that has a way of its own to do what Blender does is nearer to Blender than to plain skinning.
    const isPlain =
      residual <= this.difference.pairing.tolerances.tolerance ||
      residual < left(this.difference.source.skin(source.index, "world").positions) / 20;
    shares.residual = Math.max(
      shares.residual,
      isPlain ? residual : left(this.difference.source.skin(source.index, "world").positions),
    );
    const exported = isPlain ? skin(asExported) : undefined;
    for (const { key, replay, ...group } of exported ? each : []) {
      const { distance, worst } = pointsDifference(skin(replay), exported as Float32Array, IDENTITY, Infinity, {
        actual: partners,
        expected: partners,
      });
      shares.note(key, group, distance, moment, worst);
    }
  }
}
