import type { Limits } from "../../../schemas/limits.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";
import { type LoadedRig, loadRig } from "../document/load.js";
import type { InputFile } from "../document/parts.js";
import { otherFormatOf } from "./other-formats.js";
import { SourceFile } from "./source-file.js";
import { FORMATS, READ_FORMATS } from "./table.js";

/** Loads a rig document. A file in another format is refused with its format's name, and what to do. */
export function loadRigFile(given: InputFile, limits: Limits): LoadedRig {
  try {
    return loadRig(given, limits);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "MALFORMED_BODY") throw error;
    const file = new SourceFile(given, limits);
    // Broken JSON would only be parsed, and refused, a second time.
    if (file.isJson) throw error;
    const format = FORMATS.find((each) => each.detect(file));
    const what = format?.label ?? otherFormatOf(file);
    if (!what) throw error;
    const from = format
      ? "it with `import`"
      : `a .blend file with \`extract\`, or with \`import\` from ${READ_FORMATS}`;
    return refuse("MALFORMED_BODY", `Expected a rig document, but this is ${what}. Make a rig document from ${from}.`);
  }
}
