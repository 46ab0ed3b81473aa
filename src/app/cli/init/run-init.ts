// One run of `rigproof init`: look at a project, and write its rigproof.json and perhaps a workflow.
import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import pLimit from "p-limit";
import { escapePath, glob } from "tinyglobby";
import { PROJECT_FILE, PROJECT_FORMAT } from "../../../../schemas/project.js";
import { loadModels } from "../../../assets/formats/load-files.js";
import { extensionOf } from "../../../assets/formats/source-file.js";
import { counted } from "../../../core/issues/wording.js";
import { loadRigs, verifyOperation } from "../../operations/verify.js";
import { readConfig } from "../../server/config.js";
import { readPackageFile } from "../../server/package-files.js";
import type { BlenderSettings } from "../blender/run-blender.js";
import { Cache } from "../check/cache.js";
import { CACHE_FOLDER } from "../check/check-flags.js";
import { Checker } from "../check/checker.js";
import { findAssets, type Source } from "../check/find-assets.js";
import { defaultJobs } from "../check/jobs.js";
import { groupBy, isModel, ProjectFiles } from "../check/project-files.js";
import { SourceReader } from "../check/source-reader.js";
import { failedTo, UsageError } from "../exit.js";
import { FileGuard } from "../file-guard.js";
import { readFiles } from "../inputs.js";
import { type Output, writeOutputs } from "../output.js";
import { withProgressBar } from "../progress-bar.js";
import { failureText } from "../report-text.js";
import { printable } from "../terminal.js";
import { contentsOf, type Pair, pairByContent } from "./pair-by-content.js";

/** The file that marks each engine's project, and the folders beside it in which the engine keeps copies. */
const ENGINES = [
  { target: "godot", mark: "project.godot", copies: [] },
  { target: "unity", mark: "ProjectSettings", copies: ["Library", "Temp"] },
  { target: "unreal", mark: "*.uproject", copies: ["Intermediate", "Saved"] },
] as const;

const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/") || ".";

async function findEngine(cwd: string): Promise<{ target?: string; ignore?: string[] }> {
  for (const { target, mark, copies } of ENGINES) {
    const search = { cwd, deep: 3, onlyFiles: false, expandDirectories: false, ignore: "**/node_modules" };
    const [found] = (await glob(`**/${mark}`, search)).sort((a, b) => a.length - b.length);
    const ignore = found && copies.map((name) => `${escapePath(pathFrom(cwd, join(cwd, dirname(found), name)))}/**`);
    if (ignore) return { target, ignore: ignore.length > 0 ? ignore : undefined };
  }
  return {};
}

/** The pairs, and why each file that cannot be read cannot. */
async function findPairs(
  folder: string,
  sources: readonly Source[],
  models: readonly string[],
  blender: BlenderSettings,
) {
  const [{ limits }, guard, jobs] = [readConfig(), new FileGuard(), defaultJobs()];
  const cache = new Cache(join(folder, CACHE_FOLDER));
  const reader = new SourceReader(folder, blender, cache, { limits, guard });
  const checker = new Checker({ folder, sources: [], blender, options: {}, limits, guard, cache, jobs });
  const [pairs, unreadable] = [[] as Pair[], new Map<string, string>()];
  const forEach = <Result>(verb: string, paths: readonly string[], work: (path: string) => Promise<Result>) =>
    withProgressBar(async (progress) => {
      const limit = pLimit(jobs);
      const attempt = (path: string, at: number) => {
        progress?.(`${verb} ${path}`, at, paths.length);
        return work(path).catch((error) => void unreadable.set(path, failureText(error).split("\n")[0]));
      };
      const results = await Promise.all(paths.map((path, at) => limit(attempt, path, at)));
      return results.flatMap((result) => result ?? []);
    });

  const contents = await forEach(
    "Reading",
    sources.map(({ path }) => path),
    async (source) => {
      const { rigs, exported } = await reader.open(source, {});
      // A path outside the project may be another machine's, and `build` must not write there.
      const named = exported
        .map((path) => pathFrom(folder, path))
        .filter((path) => isModel(path) && !/^(\.\.\/|\w:)/.test(path));
      for (const path of named) pairs.push({ source, path, holds: named.length > 1 ? "part" : "model" });
      return contentsOf(
        source,
        loadRigs({ rig: await rigs() }, limits).map(({ rig }) => rig),
      );
    },
  );
  const left = models.filter((path) => !pairs.some((pair) => pair.path === path));
  const found = await forEach("Pairing", left, async (path) => {
    const files = await readFiles(join(folder, path), verifyOperation.parts[1], { extraction: {}, limits });
    const exported = contentsOf(
      path,
      (await loadModels(files, {}, limits)).map(({ rig }) => rig),
    );
    return pairByContent(exported, contents, async (source) => {
      const [{ report }] = await checker.check([
        { source, key: source, exports: [path], missing: [], rules: [], options: {} },
      ]);
      return report;
    });
  }).finally(() => checker.close());
  return { pairs: [...pairs, ...found], unreadable };
}

/** Each whole model is an export, and so are the parts of one format together. Clips go with those of their format. */
function exportsOf(pairs: readonly Pair[]): string | string[] | string[][] {
  const lists = [...groupBy(pairs, ({ path }) => extensionOf(path)).values()].flatMap((alike) => {
    const [models, parts, clips] = ["model", "part", "clips"].map((kind) =>
      alike.flatMap(({ path, holds }) => (holds === kind ? escapePath(path) : [])),
    );
    const bodies = [...models.map((model) => [model]), ...(parts.length > 0 || models.length === 0 ? [parts] : [])];
    return bodies.map((files) => [...files, ...clips]);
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
  const project = JSON.stringify(pathFrom(top, folder).replace(/\$\{\{/g, "$${{ '$&' }}"));
  return { path, chunks: [String(readPackageFile("examples/github-workflow.yml")).replace('"."', () => project)] };
}

async function projectFor(folder: string, blender: BlenderSettings): Promise<[text: string, lines: string[]]> {
  const { target, ignore } = await findEngine(folder);
  const { sources } = await findAssets(folder, { ignore }, readConfig().limits);
  if (sources.length === 0) throw new UsageError(`There is no .blend file or rig document in ${folder}.`);
  const models = (await new ProjectFiles(folder, ignore).all()).filter(isModel);
  const { pairs, unreadable } = await findPairs(folder, sources, models, blender);
  const reasons = Array.from(unreadable, ([path, why]) => `${path}: ${why}`).sort();
  if (sources.every(({ path }) => unreadable.has(path))) throw new UsageError("No source can be read.", reasons);

  const [paired, rules, alone]: string[][] = [[], [], []];
  for (const { path, assets } of sources.filter((source) => !unreadable.has(source.path))) {
    const own = pairs.filter(({ source }) => source === path);
    const namesakes = assets.flatMap(({ exports }) => exports);
    // A damaged export stays with the source of its name, so that it fails. Another character's must not.
    own.push(
      ...namesakes
        .filter((each) => unreadable.has(each))
        .map((each): Pair => ({ source: path, path: each, holds: "model" })),
    );
    if (own.length + namesakes.length > 0)
      rules.push(`    ${JSON.stringify(path)}: { "exports": ${JSON.stringify(exportsOf(own))} }`);
    if (own.length > 0) paired.push(`${path}: ${own.map((pair) => pair.path).join(", ")}`);
    else if (target === "godot" && namesakes.length === 0 && existsSync(join(folder, `${path}.import`)))
      paired.push(`${path}: Godot imports it`);
    else alone.push(namesakes.length > 0 ? `${path} (${namesakes.join(", ")} holds something else)` : path);
  }
  const settings = Object.entries({ format: PROJECT_FORMAT, ignore, options: target && { target } });
  const top = settings.flatMap(([key, value]) => (value ? `  "${key}": ${JSON.stringify(value)},\n` : []));
  const lists = {
    [`Paired ${counted(paired.length, "source")}${target ? `, for the target ${target}` : ""}:`]: paired,
    "No export was found for:": alone,
    "No source was found for:": models.filter(
      (path) => !unreadable.has(path) && !pairs.some((pair) => pair.path === path),
    ),
    "These cannot be read:": reasons,
  };
  const lines = Object.entries(lists).flatMap(([heading, items]) =>
    items.length > 0 ? [heading, ...items.map((item) => `  ${item}`), ""] : [],
  );
  return [`{\n${top.join("")}  "assets": {\n${rules.join(",\n")}\n  }\n}\n`, lines];
}

export async function runInit(folder: string, flags: BlenderSettings & { workflow?: boolean }): Promise<void> {
  await readdir(folder).catch(failedTo(`read the folder ${folder}`));
  const path = join(folder, PROJECT_FILE);
  if (existsSync(path) && !flags.workflow) throw new UsageError(`${path} is there already. Delete it to start again.`);
  const outputs = flags.workflow ? [await workflowFor(folder)] : [];
  const [text, lines = []] = existsSync(path) ? [] : await projectFor(folder, flags);
  if (text) outputs.unshift({ path, chunks: [text] });
  await writeOutputs(outputs);
  lines.push(
    `Wrote ${outputs.map((output) => output.path).join(" and ")}.`,
    ...(flags.workflow ? ["The workflow expects rigproof among the dependencies in package.json."] : []),
    "Next, run `rigproof check`. Then `rigproof build` makes right exports, or `rigproof check --accept` records known losses.",
  );
  await writeOutputs([{ path: undefined, chunks: [`${lines.map(printable).join("\n")}\n`] }]);
}
