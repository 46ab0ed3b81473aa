import { resolve } from "node:path";
import { Command } from "commander";
import { verifyOptionsSchema } from "../../../../schemas/options.js";
import type { WatchedFile } from "../../../../viewer/data/watched-files.js";
import { formatOf } from "../../../../viewer/state/files.js";
import { toBase64 } from "../../../assets/document/base64.js";
import type { PartSpec } from "../../../assets/document/parts.js";
import { parseOptions } from "../../operations/options.js";
import { verifyOperation } from "../../operations/verify.js";
import { readConfig } from "../../server/config.js";
import type { Extraction } from "../blender/run-blender.js";
import { UsageError } from "../exit.js";
import { addArmatureFlag, addBlenderFlags, addFlags, addParts } from "../flags.js";
import { readFiles } from "../inputs.js";
import { ship, shipOptionsSchema } from "../ship/ship.js";
import { printable, printError } from "../terminal.js";
import type { ReadPart } from "./watcher.js";

/** The page chooses actions and frames itself. */
const optionsSchema = verifyOptionsSchema.omit({
  action: true,
  clip: true,
  frame: true,
  frames: true,
  outputs: true,
  strict: true,
});

interface ViewFlags extends Extraction {
  readonly open: boolean;
}

function readerOf(spec: PartSpec, given: readonly string[], extraction: Extraction): ReadPart {
  // The working folder itself may be deleted and made again, and a relative path would stay in the old one.
  const paths = given.map((path) => resolve(path));
  const { limits } = readConfig();
  return async (willRead) => {
    const files: WatchedFile[] = [];
    for (const path of paths) {
      // A file from a path has a name, and bytes for its content.
      files.push(...((await readFiles(path, spec, { extraction, limits, guard: { willRead } })) as WatchedFile[]));
    }
    return files;
  };
}

/** As on the page, a model file is an export wherever it stands, so it may come first or alone. */
function bySide([rigs, exports]: string[][]): string[][] {
  const isModel = (name: string): boolean => formatOf({ name }) !== "document";
  if (!rigs.some(isModel)) return [rigs, exports];
  const paths = [...rigs, ...exports];
  return [paths.filter((path) => !isModel(path)), paths.filter(isModel)];
}

async function view([rigs, exports]: string[][], given: object, flags: ViewFlags): Promise<void> {
  const paths = [...rigs, ...exports];
  if (paths.includes("-")) throw new UsageError("view watches its files, so it cannot take standard input.");
  const options = parseOptions(optionsSchema, given);
  // No other command should wait for these to load.
  const [{ Watcher }, { serveView }, { default: open }] = await Promise.all([
    import("./watcher.js"),
    import("../../server/view.js"),
    import("open"),
  ]);
  const source = resolve(rigs[0] ?? "");
  const [rigPart, exportPart] = verifyOperation.parts;
  // The page's repair needs the textures.
  const readers = [
    ["rig", readerOf(rigPart, rigs, flags)],
    ["export", readerOf({ ...exportPart, withImages: true }, exports, { ...flags, armature: undefined })],
  ] as const;
  const watcher = new Watcher(
    readers.filter((_, at) => [rigs, exports][at].length > 0),
    options,
  );
  printError(`Reading ${printable(paths.join(", "))}`);
  await watcher.start();
  const { page, launch } = await serveView({
    news: (after, held, signal) => watcher.news(after, held, signal),
    async exportAnew(settings) {
      const options = parseOptions(shipOptionsSchema, settings);
      const { bytes, report } = await ship({ source, options, blender: flags, limits: readConfig().limits });
      return { file: toBase64(bytes), verification: report };
    },
  });
  process.stdout.write(`${page}\n`);
  printError("The page at that address checks the files again whenever one is saved. Press Ctrl+C to stop.");
  if (flags.open) await open(launch).catch(() => printError("No browser could be started. Open the address yourself."));
}

export function viewCommand(): Command {
  const command = new Command("view")
    .summary("See a rig and its export in the browser")
    .description("Opens the viewer on these files, and checks them again whenever one is saved. It runs until Ctrl+C.");
  const readPaths = addParts(command, verifyOperation);
  const readOptions = addFlags(command, optionsSchema);
  command.option("--no-open", "Only print the page's address.");
  return addArmatureFlag(addBlenderFlags(command))
    .action(() => view(bySide(readPaths()), readOptions(), command.opts<ViewFlags>()))
    .exitOverride();
}
