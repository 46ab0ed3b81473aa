// How studiomdl, the compiler of Source and GoldSrc, reads the names in an SMD.
import type { Compiler } from "../../../../schemas/targets.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";

/** Source's compiler reads a material's line, with its line break, into 64 bytes. */
export const LONGEST_MATERIAL = 62;

/** Source's compiler compares names with `stricmp`, which knows only the case of ASCII letters. */
export const foldCase = (name: string): string => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** Why the compiler skips the triangles of a material, if it does. */
export function whySkipped(material: string, compiler: Compiler): string | undefined {
  if (!/[!-~]/.test(material)) return material === "" ? "has no name" : "has no printable ASCII in its name";
  if (compiler === "goldsrc") return undefined;
  if (/^null\.(bmp|tga)$/i.test(material)) return "marks faces that are not drawn";
  const isLong = new TextEncoder().encode(material).length > LONGEST_MATERIAL;
  return isLong ? `has a name of over ${LONGEST_MATERIAL} bytes` : undefined;
}

export function checkMaterial(material: string, compiler: Compiler, issues: IssueList, place: IssueDetails): void {
  const reason = whySkipped(material, compiler);
  if (!reason) return;
  const message = `The material ${quote(material)} ${reason}, so the compiler skips its triangles. Give it a short ASCII name.`;
  issues.add("TRIANGLES_SKIPPED", message, place);
}

/** Reports each name that the compiler takes for an earlier one. */
export function checkBoneNames(
  names: readonly string[],
  compiler: Compiler,
  issues: IssueList,
  placeOf: (index: number) => IssueDetails,
): void {
  const earlier = new Map<string, string>();
  for (const [index, name] of names.entries()) {
    const key = compiler === "source" ? foldCase(name) : name;
    const twin = earlier.get(key);
    earlier.set(key, twin ?? name);
    if (twin === undefined) continue;
    const message = `The bones ${quote(twin)} and ${quote(name)} are one bone to the compiler. Rename one of them.`;
    issues.add("BONE_NAMES_CLASH", message, { ...placeOf(index), bone: name });
  }
}
