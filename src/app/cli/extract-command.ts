import { extname } from "node:path";
import { Command } from "commander";
import { quoteAll } from "../../core/issues/wording.js";
import { type Extraction, extractRigs } from "./blender/run-blender.js";
import { UsageError } from "./exit.js";
import { addArmatureFlag, addBlenderFlags, repeated } from "./flags.js";
import { FileGuard, isStandardStream, writeOutputs } from "./output.js";
import { printable, printError, withProgressBar } from "./terminal.js";

/** `hero.json` becomes `hero.Sword.json`. Names that a file system could not tell apart get a number too. */
function pathsFor(armatures: readonly string[], output: string): string[] {
  const stem = output.slice(0, output.length - extname(output).length);
  const names = armatures.map((name) => name.replace(/[^\p{L}\p{N}._-]+/gu, "_"));
  const isClear = new Set(names.map((name) => name.toLowerCase())).size === names.length;
  return names.map((name, index) => `${stem}.${name}${isClear ? "" : `.${index + 1}`}.json`);
}

async function extractFile(file: string, { output, ...extraction }: Extraction & { output?: string }): Promise<void> {
  const guard = new FileGuard();
  guard.willRead(file);
  guard.willWrite(output, "json");
  const { rigs, libraries } = await withProgressBar((progress) => {
    progress?.(`Opening ${file} in Blender`, 0, 1);
    return extractRigs(file, { ...extraction, asJson: true });
  });
  for (const library of libraries) guard.willRead(library);
  if (rigs.length === 1) return writeOutputs([{ path: output, chunks: [rigs[0].content] }]);
  const armatures = rigs.map(({ armature }) => armature);
  if (isStandardStream(output)) {
    const advice = "Give -o, to write a document for each, or choose one with --armature.";
    throw new UsageError(`${file} has several armatures: ${quoteAll(armatures)}. ${advice}`);
  }
  const paths = pathsFor(armatures, output);
  for (const path of paths) guard.willWrite(path, "json");
  await writeOutputs(paths.map((path, index) => ({ path, chunks: [rigs[index].content] })));
  printError(printable(`Wrote a document for each armature: ${paths.join(", ")}`));
}

export function extractCommand(): Command {
  const command = new Command("extract")
    .summary("A .blend file as a rig document")
    .description("Runs Blender on a file, and writes each rig with Blender's own poses as `expected`.")
    .argument("<file>", "A .blend file.")
    .option("--action <name>", "Take only this action. It may be repeated.", repeated)
    .option("--frames <list>", "Where to record poses, such as 1,2.5,7 or 1..60. Default: a few frames of each action.")
    .option("-o, --output <file>", "Write here, not to standard output. Several armatures add their names to it.");
  return addArmatureFlag(addBlenderFlags(command)).action(extractFile).exitOverride();
}
