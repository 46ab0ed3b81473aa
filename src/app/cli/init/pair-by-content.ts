// Which source each export came from. Shared names and counts suggest a few, and `verify` decides among them.
import { join, posix } from "node:path";
import type { Report } from "../../../../schemas/report.js";
import type { LoadedRig } from "../../../assets/document/load.js";
import { loadModels } from "../../../assets/formats/load-files.js";
import { loadRigs } from "../../operations/operation.js";
import { verifyOperation } from "../../operations/verify.js";
import { checkAssets } from "../check/check-asset.js";
import type { Source } from "../check/find-assets.js";
import { characterOf, folded, isModel, pathFrom } from "../check/project-files.js";
import { openSource, type ProjectRun } from "../check/project-run.js";
import { mergeOptions } from "../check/rules.js";
import { readFiles } from "../inputs.js";
import { failureText } from "../report-text.js";

export interface Pair {
  readonly source: string;
  readonly path: string;
  /** The share of the source's faces that the export holds. An animation file holds none. */
  readonly share: number;
  readonly meshes?: ReadonlySet<string>;
}

/** What a file holds, small enough to keep for every file of a project. */
interface Contents {
  readonly path: string;
  readonly faces: number;
  readonly meshes: ReadonlySet<string>;
  /** A set for each kind: the file's name, those of its bones, meshes and actions, and its counts of faces. */
  readonly traits: readonly ReadonlySet<string>[];
}

const MOST_TRIED = 4;
/** Once a source fits, another is tried only if it has at least this share of the likeliest's likeness. */
const NEARLY_AS_ALIKE = 0.6;
const BEST_FIT = 3;
const nameOf = (path: string): string => folded(posix.basename(characterOf(path)));

function contentsOf(path: string, loaded: readonly LoadedRig[]): Contents {
  const meshes = loaded.flatMap(({ rig }) => rig.meshes);
  const counts = meshes.map(({ surface }) => (surface.triangles?.length ?? 0) / 3);
  const faces = counts.reduce((sum, count) => sum + count, 0);
  const traits = [
    [nameOf(path)],
    loaded.flatMap(({ rig }) => rig.skeleton.bones.map(({ name }) => name)),
    meshes.map(({ name }) => name),
    // An FBX names a clip "Armature|Walk".
    loaded.flatMap(({ rig }) => [...rig.motions.keys()].map((name) => name.slice(name.lastIndexOf("|") + 1))),
    [...counts, faces].filter(Boolean).map(String),
  ].map((names) => new Set(names.map(folded)));
  return { path, faces, meshes: traits[2], traits };
}

/** The sum, over the kinds of trait, of the share of the export's that the source has too. */
const likeness = (source: Contents, { traits }: Contents): number =>
  traits.reduce(
    (sum, own, kind) => sum + [...own].filter((each) => source.traits[kind].has(each)).length / (own.size || 1),
    0,
  );

const shareOf = ({ compared, total }: { compared: number; total: number }): number => (total ? compared / total : 1);

/** From 0, for another character, to `BEST_FIT` for a whole export without an error. */
function fitOf({ coverage, compared, max_error, tolerance }: Report, source: string, exported: Contents): number {
  if (!coverage) return 0;
  const { faces, actions } = coverage;
  const shared = Math.min(faces.total, exported.faces);
  if (shared > 0 ? faces.compared <= shared / 2 : actions.compared === 0) {
    // A namesake with the same skeleton is probably an export from before the mesh was remade.
    return nameOf(source) === nameOf(exported.path) && compared.bones > 0 ? Number.EPSILON : 0;
  }
  const tenfolds = Math.log10(Math.max(tolerance, max_error.vertex, max_error.position) / tolerance);
  return shareOf(faces) + shareOf(actions) + 1 / (1 + tenfolds);
}

type Check = (source: string, path: string) => Promise<Report | undefined>;

async function bestPair(exported: Contents, sources: readonly Contents[], check: Check): Promise<Pair[]> {
  const { path } = exported;
  const ranked = sources.map((each) => ({ source: each.path, score: likeness(each, exported) }));
  let [best, pairs] = [0, [] as Pair[]];
  for (const { source, score } of ranked.sort((a, b) => b.score - a.score).slice(0, MOST_TRIED)) {
    if (best === BEST_FIT || score === 0 || (best >= 1 && score < NEARLY_AS_ALIKE * ranked[0].score)) break;
    const report = await check(source, path);
    // A namesake that cannot be judged stays paired, so that `check` says why.
    const fit = report ? fitOf(report, source, exported) : nameOf(source) === nameOf(path) ? Number.EPSILON : 0;
    const share =
      exported.faces === 0 ? 0 : report?.coverage && fit > Number.EPSILON ? shareOf(report.coverage.faces) : 1;
    if (fit > best) [best, pairs] = [fit, [{ source, path, share, meshes: exported.meshes }]];
  }
  return pairs;
}

/** `unreadable` has the reason for each file that cannot be read. */
export async function pairByContent(run: ProjectRun, sources: Source[], models: readonly string[]) {
  const { folder, limits } = run;
  const [pairs, unreadable] = [[] as Pair[], new Map<string, string>()];
  const forEach = <Result>(verb: string, files: { path: string }[], work: (path: string) => Promise<Result[]>) =>
    run.forEach(verb, files, ({ path }) =>
      work(path).catch((error: unknown) => {
        unreadable.set(path, failureText(error).split("\n")[0]);
        return [];
      }),
    );
  const check: Check = async (source, path) => {
    const asset = { source, key: source, exports: [path], missing: [], rules: [], options: mergeOptions([]) };
    return (await checkAssets(run, [asset], sources))[0].report;
  };

  const contents = await forEach("Reading", sources, async (source) => {
    const { rigs, exported } = await openSource(run, source);
    const named = exported.map((path) => pathFrom(folder, path)).filter(isModel);
    // A path outside the project may be another machine's, and `build` must not write there.
    for (const path of named) if (!/^(\.\.\/|\w:)/.test(path)) pairs.push({ source, path, share: 1 / named.length });
    return [contentsOf(source, loadRigs({ rig: await rigs() }, limits))];
  });
  const left = models.flatMap((path) => (pairs.some((pair) => pair.path === path) ? [] : { path }));
  const found = await forEach("Pairing", left, async (path) => {
    const files = await readFiles(join(folder, path), verifyOperation.parts[1], { limits });
    return bestPair(contentsOf(path, await loadModels(files, {}, limits)), contents, check);
  });
  return { pairs: [...pairs, ...found], unreadable };
}
