import { isRecord } from "../../../../schemas/bulk-checks.js";
import { foldSpelling } from "../../../../schemas/options.js";
import { pointerTo } from "../../../core/issues/wording.js";

/** A canonical pointer as it is spelled in the user's own document. */
export function userPointer(written: unknown, pointer: string): string {
  const steps = pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const path: string[] = [];
  let value = written;
  for (const [depth, step] of steps.entries()) {
    let key: string | undefined = step;
    if (isRecord(value)) {
      const keys = Object.keys(value);
      const isPosition = /^\d+$/.test(step);
      // A lone expected pose, and a bare armature, have one level fewer than their canonical forms.
      if (isPosition && depth === 1) continue;
      key = isPosition ? keys[Number(step)] : keys.find((candidate) => foldSpelling(candidate) === foldSpelling(step));
      if (key === undefined && depth === 0 && step === "armature") continue;
      const packed = keys.find((candidate) => foldSpelling(candidate) === "packed");
      if (key === undefined && step === "bones" && packed) return pointerTo([...path, packed]);
    }
    path.push(key ?? step);
    value = key === undefined ? undefined : (value as Record<string, unknown> | null | undefined)?.[key];
  }
  return pointerTo(path);
}
