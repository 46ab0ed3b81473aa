// npm run fuzz -- [--count 20000] [--seconds N] [--seed N] [--kind KIND]: a long run of the mutation tests.
// The first input of each distinct fault is saved in .cache/fuzz.
import { mkdirSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { byKind, startFuzzer } from "../test/fuzz/fuzzer.js";
import { loadSeeds } from "../test/fuzz/seed.js";

const FOLDER = ".cache/fuzz";
const AT_ONCE = 2;

const { values } = parseArgs({
  options: {
    count: { type: "string", default: "20000" },
    seconds: { type: "string", default: "Infinity" },
    seed: { type: "string", default: String(Date.now() % 1e9) },
    kind: { type: "string", multiple: true },
  },
});
const [count, seed] = [Number(values.count), Number(values.seed)];
const kinds = byKind(await loadSeeds()).filter(([kind]) => values.kind?.includes(kind) ?? true);
if (kinds.length === 0 || !Number.isInteger(count + seed))
  throw new Error("Give whole numbers, and a kind that has seeds.");

const { attempt, judge, stop } = await startFuzzer();
const tallies = Object.fromEntries(kinds.map(([kind]) => [kind, { tried: 0, answered: 0, faults: 0 }]));
const seen = new Set<string>();
const end = performance.now() + 1000 * Number(values.seconds);
let next = 0;

async function run(): Promise<void> {
  while (next < count && performance.now() < end) {
    const index = next++;
    const [kind, seeds] = kinds[index % kinds.length];
    const request = attempt(seeds, seed, index);
    const { status, fault } = await judge(request);
    tallies[kind].tried++;
    if (status === 200) tallies[kind].answered++;
    if (!fault) continue;
    tallies[kind].faults++;
    const signature = fault.replace(/\d+/g, "");
    if (seen.has(signature)) continue;
    seen.add(signature);
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(`${FOLDER}/${seed}-${index}`, request.body);
    console.log(`${FOLDER}/${seed}-${index} to ${request.path} ${JSON.stringify(request.headers)}\n${fault}\n`);
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, run));
await stop();
console.log(`Seed ${seed}: ${next} inputs, ${seen.size} distinct faults.`);
console.table(tallies);
process.exitCode = seen.size > 0 ? 1 : 0;
