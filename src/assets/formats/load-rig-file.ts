import type { Limits } from "../../../schemas/limits.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";
import { type LoadedRig, loadRig } from "../document/load.js";
import type { InputFile } from "../document/parts.js";
import type { Format } from "./format.js";
import { SourceFile } from "./source-file.js";
import { formatOf } from "./table.js";

function formatOfContent({ content }: InputFile, limits: Limits): Format | undefined {
  try {
    const file = new SourceFile({ content }, limits);
    // Broken JSON would only be parsed, and refused, a second time.
    return file.isJson ? undefined : formatOf(file);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Loads a rig document. A file in one of the other formats is refused with the advice to import it. */
export function loadRigFile(file: InputFile, limits: Limits): LoadedRig {
  try {
    return loadRig(file, limits);
  } catch (error) {
    const format = error instanceof Refusal ? formatOfContent(file, limits) : undefined;
    if (!format) throw error;
    const message = `Expected a rig document, but this is ${format.label}. Make a rig document from it with \`import\`.`;
    return refuse("MALFORMED_BODY", message);
  }
}
