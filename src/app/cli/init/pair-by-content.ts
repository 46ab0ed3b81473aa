// Which source each export came from. Shared names and counts suggest a few, and `verify` decides among them.
import { posix } from "node:path";
import type { Report } from "../../../../schemas/report.js";
import type { Rig } from "../../../core/model/rig.js";
import { characterOf, folded } from "../check/project-files.js";

/** What a file holds, small enough to keep for every file of a project. */
export interface Contents {
  readonly path: string;
  readonly triangles: number;
  /** The file's name, those of its bones, meshes and actions, and its counts: one set for each kind. */
  readonly traits: readonly ReadonlySet<string>[];
}

export interface Pair {
  readonly source: string;
  readonly path: string;
  /** A `part` has only some of the source's faces, as one character of a cast does. */
  readonly holds: "model" | "part" | "clips";
}

const MOST_TRIED = 4;
/** A source is tried if it is at least this share as alike as the likeliest. */
const NEARLY_AS_ALIKE = 0.6;

export function contentsOf(path: string, rigs: readonly Rig[]): Contents {
  const meshes = rigs.flatMap((rig) => rig.meshes);
  const counts = meshes.map(({ surface }) => (surface.triangles?.length ?? 0) / 3);
  const triangles = counts.reduce((sum, count) => sum + count, 0);
  const traits = [
    [posix.basename(characterOf(path))],
    rigs.flatMap(({ skeleton }) => skeleton.bones.map(({ name }) => name)),
    meshes.map(({ name }) => name),
    // An FBX names a clip "Armature|Walk".
    rigs.flatMap(({ motions }) => [...motions.keys()].map((name) => name.slice(name.lastIndexOf("|") + 1))),
    [...counts, triangles].filter(Boolean).map(String),
  ];
  return { path, triangles, traits: traits.map((names) => new Set(names.map(folded))) };
}

/** The sum, over the kinds of trait, of the share of the export's that the source has too. */
const likeness = (source: Contents, exported: Contents): number =>
  exported.traits.reduce(
    (sum, traits, kind) =>
      sum + [...traits].filter((each) => source.traits[kind].has(each)).length / (traits.size || 1),
    0,
  );

/** From 0, for another character, to 3 for a whole export without an error. */
function fitOf({ coverage, max_error, size, tolerance }: Report, { triangles }: Contents): number {
  if (!coverage) return 0;
  const { faces, actions } = coverage;
  const shared = Math.min(faces.total, triangles);
  const isSame = shared > 0 ? faces.compared > shared / 2 : actions.compared > 0;
  const error = Math.max(max_error.vertex, max_error.position);
  // Each tenfold of error costs as much, since a right source and its near twin may both be very close.
  const closeness = 1 / (1 + Math.log10(Math.max(1, error / Math.min(tolerance, size))));
  const shareOf = ({ compared, total }: typeof faces): number => (total > 0 ? compared / total : 1);
  return isSame ? shareOf(faces) + shareOf(actions) + closeness : 0;
}

export async function pairByContent(
  exported: Contents,
  sources: readonly Contents[],
  verify: (source: string) => Promise<Report | undefined>,
): Promise<Pair | undefined> {
  const ranked = sources.map(({ path }, at) => ({ path, score: likeness(sources[at], exported) }));
  ranked.sort((a, b) => b.score - a.score);
  let best: { fit: number; pair?: Pair } = { fit: 0 };
  for (const { path: source, score } of ranked.slice(0, MOST_TRIED)) {
    if (best.fit === 3 || score === 0 || (best.pair && score < NEARLY_AS_ALIKE * ranked[0].score)) break;
    const report = await verify(source);
    const fit = report ? fitOf(report, exported) : 0;
    const { compared = 0, total = 0 } = report?.coverage?.meshes ?? {};
    const holds = exported.triangles === 0 ? "clips" : compared < total ? "part" : "model";
    if (fit > best.fit) best = { fit, pair: { source, path: exported.path, holds } };
  }
  return best.pair;
}
