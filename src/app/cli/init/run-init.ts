// One run of `rigproof init`: look at a project, and write its rigproof.json and perhaps a workflow.

import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { escapePath, glob } from "tinyglobby";
import { PROJECT_FILE, PROJECT_FORMAT } from "../../../../schemas/project.js";
import type { TargetName } from "../../../../schemas/targets.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { groupBy } from "../../../core/math/lists.js";
import { readPackageFile } from "../../server/package-files.js";
import { findAssets } from "../check/find-assets.js";
import { isModel, ProjectFiles, pathFrom } from "../check/project-files.js";
import { ProjectRun } from "../check/project-run.js";
import { failedTo, UsageError } from "../exit.js";
import type { ProjectFlags } from "../flags.js";
import { type Output, print, writeOutputs } from "../output.js";
import { printable } from "../terminal.js";
import { type Pair, pairByContent } from "./pair-by-content.js";

/** The file that marks each engine's project, and the folders beside it in which the engine keeps copies. */
const ENGINES = [
  { target: "godot", mark: "project.godot" },
  { target: "unity", mark: "ProjectSettings", copies: "{Library,Temp}/**" },
  { target: "unreal", mark: "*.uproject", copies: "{Intermediate,Saved}/**" },
] satisfies { target: TargetName; mark: string; copies?: string }[];

async function findEngine(cwd: string): Promise<{ ignore?: string; options?: { target: TargetName } }> {
  for (const { target, mark, copies } of ENGINES) {
    const search = { cwd, deep: 3, onlyFiles: false, expandDirectories: false, ignore: "**/node_modules" };
    const [found] = (await glob(`**/${mark}`, search)).sort((a, b) => a.length - b.length);
    if (found) return { ignore: copies && posix.join(escapePath(posix.dirname(found)), copies), options: { target } };
  }
  return {};
}

/** Files of one format are one export if they divide the meshes among them. If not, each model is one, with the clips. */
function exportsOf(pairs: readonly Pair[]): string | string[] | string[][] {
  const lists = [...groupBy(pairs, ({ path }) => extensionOf(path)).values()].flatMap((alike) => {
    const [models, clips] = [alike.filter(({ share }) => share > 0), alike.filter(({ share }) => share === 0)];
    const names = models.flatMap(({ meshes = [] }) => [...meshes]);
    const areParts = models.reduce((sum, { share }) => sum + share, 0) < 1.01 && new Set(names).size === names.length;
    const bodies = areParts ? [models] : models.map((model) => [model]);
    return bodies.map((body) => [...body, ...clips].map(({ path }) => escapePath(path)));
  });
  return lists.length !== 1 ? lists : lists[0].length > 1 ? lists[0] : lists[0][0];
}

/** GitHub looks for workflows only at the top of a repository. */
async function workflowFor(folder: string): Promise<Output> {
  let top = resolve(folder);
  while (!existsSync(join(top, ".git")) && dirname(top) !== top) top = dirname(top);
  if (dirname(top) === top) top = resolve(folder);
  const path = join(top, ".github", "workflows", "rigproof.yml");
  if (existsSync(path)) throw new UsageError(`${path} is there already. Delete it to start again.`);
  await mkdir(dirname(path), { recursive: true }).catch(failedTo(`make ${dirname(path)}`));
  const project = JSON.stringify((pathFrom(top, folder) || ".").replace(/\$\{\{/g, "$${{ '$&' }}"));
  return { path, chunks: [String(readPackageFile("examples/github-workflow.yml")).replace('"."', () => project)] };
}

/** The text of rigproof.json, and the lists that tell the user what was and was not paired. */
async function projectFor(folder: string, flags: ProjectFlags): Promise<[string, Record<string, string[]>]> {
  const [engine, run] = [await findEngine(folder), new ProjectRun(folder, flags)];
  const { sources } = await findAssets(folder, engine, run.limits);
  const models = (await new ProjectFiles(folder, engine.ignore).all()).filter(isModel);
  const { pairs, unreadable } = await pairByContent(run, sources, models);
  const reasons = Array.from(unreadable, ([path, why]) => `${path}: ${why}`).sort();
  const readable = sources.filter(({ path }) => !unreadable.has(path));
  if (readable.length === 0)
    throw new UsageError(`${folder} has no .blend file or rig document that can be read.`, reasons);

  const [paired, rules, alone]: string[][] = [[], [], []];
  for (const { path: source, assets } of readable) {
    const [beside, own] = [assets.flatMap(({ exports }) => exports), pairs.filter((pair) => pair.source === source)];
    // A damaged export stays with the source of its name, so that it fails. Another character's must not.
    for (const path of beside) if (unreadable.has(path)) own.push({ source, path, share: 1 });
    const isNamed = own.length > 0 || beside.some(isModel);
    if (isNamed) rules.push(`    ${JSON.stringify(source)}: { "exports": ${JSON.stringify(exportsOf(own))} }`);
    const files = isNamed ? own.map(({ path }) => path) : beside;
    if (files.length > 0) paired.push(`${source}: ${files.join(", ")}`);
    else alone.push(isNamed ? `${source} (${beside.join(", ")} holds something else)` : source);
  }
  const top = Object.entries({ format: PROJECT_FORMAT, ...engine }).filter(([, value]) => value);
  const settings = top.map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`).join("");
  const known = new Set([...unreadable.keys(), ...pairs.map(({ path }) => path)]);
  const lists = {
    "The engine is:": engine.options ? [engine.options.target] : [],
    "Paired:": paired,
    "No export was found for:": alone,
    "No source was found for:": models.filter((path) => !known.has(path)),
    "These cannot be read:": reasons,
  };
  return [`{\n${settings}  "assets": {\n${rules.join(",\n")}\n  }\n}\n`, lists];
}

export async function runInit(folder: string, flags: ProjectFlags): Promise<void> {
  await readdir(folder).catch(failedTo(`read the folder ${folder}`));
  const path = join(folder, PROJECT_FILE);
  if (existsSync(path) && !flags.workflow) throw new UsageError(`${path} is there already. Delete it to start again.`);
  const outputs = flags.workflow ? [await workflowFor(folder)] : [];
  const [text, lists = {}] = existsSync(path) ? [] : await projectFor(folder, flags);
  if (text) outputs.unshift({ path, chunks: [text] });
  await writeOutputs(outputs);
  const sections = Object.entries({ ...lists, "Wrote:": outputs.map(({ path = "" }) => path) })
    .filter(([, items]) => items.length > 0)
    .map(([heading, items]) => [heading, ...items].map(printable).join("\n  "));
  if (flags.workflow) sections.push("The workflow expects rigproof among the dependencies in package.json.");
  sections.push(
    "Next, run `rigproof check`. `rigproof build` makes right exports, and `check --accept` records known losses.",
  );
  await print(sections.join("\n\n"));
}
