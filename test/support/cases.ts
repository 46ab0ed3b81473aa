import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { reconstruct } from "../../src/index.js";
import { repositoryPath, runBlender, scratchFolder } from "./blender.js";
import { flat } from "./rigs.js";

const LISTS = ["bones", "objects", "meshes"] as const;

type Item = { name: string } & Record<string, unknown>;
type Pose = { action?: string; frame?: number } & Partial<Record<(typeof LISTS)[number], Item[]>>;

/** A document from the extractor, with Blender's own readouts as `expected`. */
type RecordedRig = { expected: Pose[] } & Record<string, unknown>;

interface Recording {
  suite: string;
  blender_version: string;
  seed: string;
  tolerance: number;
  cases: { name: string; rig: RecordedRig }[];
}

export const SUITES = readdirSync(repositoryPath("test/blender/suites"))
  .filter((file) => /^[^_].*\.py$/.test(file))
  .map((file) => file.slice(0, -".py".length));

/** Every recording in a folder: by default, the committed ones. */
export function loadRecordings(folder = repositoryPath("test/fixtures")): Recording[] {
  return readdirSync(folder)
    .filter((file) => /\.\d+\.\d+\.\d+\.json\.gz$/.test(file))
    .map((file) => JSON.parse(gunzipSync(readFileSync(join(folder, file))).toString()));
}

/** Records a suite in Blender now. */
export async function record(suite: string, run: { seed: string; blender?: string; count?: number }) {
  const folder = scratchFolder();
  const count = run.count ? ["--count", String(run.count)] : [];
  const args = ["--output", folder, "--seed", run.seed, ...count, suite];
  await runBlender(repositoryPath("test/blender/record.py"), args, run);
  return loadRecordings(folder)[0];
}

/** The largest difference over the largest wanted magnitude (at least 1). Infinite if anything is missing. */
function relativeError(actual: unknown, wanted: unknown): number {
  const [ours, theirs] = [flat(actual), flat(wanted)];
  if (ours.length !== theirs.length || !ours.every(Number.isFinite)) return Number.POSITIVE_INFINITY;
  const difference = theirs.reduce((most, value, i) => Math.max(most, Math.abs(value - ours[i])), 0);
  return difference / theirs.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
}

/** How far each of Blender's readouts is from ours. The library is not shown them, so none can stand in. */
async function differences({ expected, ...rig }: RecordedRig): Promise<{ at: string; error: number }[]> {
  const found = [];
  for (const { action, frame, ...wanted } of expected) {
    const outputs = ["matrix", "matrix_world", "positions"];
    const actual = (await reconstruct(rig, { action, frame, outputs })) as Pose;
    const when = action === undefined ? "" : `${action} at ${frame}: `;
    for (const list of LISTS) {
      const ours = new Map(actual[list]?.map((item) => [item.name, item]));
      for (const { name, ...values } of wanted[list] ?? []) {
        for (const [key, value] of Object.entries(values)) {
          found.push({ at: `${when}${name} ${key}`, error: relativeError(ours.get(name)?.[key], value) });
        }
      }
    }
  }
  return found;
}

/** A line for each case that is further from Blender than its suite allows, naming the first such place. */
export async function failures({ cases, tolerance }: Pick<Recording, "cases" | "tolerance">): Promise<string[]> {
  const lines = [];
  for (const { name, rig } of cases) {
    const all = await differences(rig);
    const first = all.find(({ error }) => error > tolerance);
    if (first) lines.push(`${name}: ${first.at} is off by ${first.error.toPrecision(3)}`);
    if (all.length === 0) lines.push(`${name}: nothing was compared`);
  }
  return lines;
}
