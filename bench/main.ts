// npm run bench -- [SECTION…]: runs the files in sections/, all by default, and prints a Markdown table.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, type } from "node:os";
import { benchPath, blenderVersion } from "./blender.js";
import type { Section } from "./section.js";

const known = readdirSync(benchPath("sections")).map((file) => file.replace(/\.ts$/, ""));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no section "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

const printRow = (...cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);

const machine = `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${type()}`;
console.log(`${machine}; Node ${process.versions.node}; ${blenderVersion()}\n`);
printRow("Measure", "rigproof", "Against", "Result", "Goal");
printRow("---", "---", "---", "---", "---");
for (const name of asked.length > 0 ? asked : known) {
  const section: Section = (await import(`./sections/${name}.js`)).default;
  for (const { measure, ours, peer, result, goal = "", met = true } of await section()) {
    printRow(measure, ours, peer, result, met ? goal : `${goal} **missed**`);
    if (!met) process.exitCode = 1;
  }
}
