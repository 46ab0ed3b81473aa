// The SMD files beside a QC of ours are named `hero_reference.smd`, `hero_physics.smd` and, for a sequence, `hero_Walk.smd`.
import type { IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { baseName, type SourceFile } from "../source-file.js";

export const REFERENCE = "reference";
export const PHYSICS = "physics";

export const stemOf = ({ name }: Pick<SourceFile, "name">): string =>
  baseName(name ?? "").replace(/\.smd(\.gz)?$/i, "");

/** `hero_`, if one of the stems is `hero_reference`. */
const prefixOf = (stems: readonly string[]): string | undefined =>
  stems.find((stem) => stem.endsWith(`_${REFERENCE}`))?.slice(0, -REFERENCE.length);

/** The name of the sequence in each of the animation files that belong to one of the references. */
export function sequenceNames(references: readonly string[], animations: readonly string[]): Map<string, string> {
  const prefix = prefixOf(references);
  if (prefix === undefined) return new Map();
  return new Map(animations.filter((stem) => stem.startsWith(prefix)).map((stem) => [stem, stem.slice(prefix.length)]));
}

/** An engine does not draw the collision mesh, and `hero_*.smd` includes it. */
export function withoutCollisionMesh(files: readonly SourceFile[], issues: IssueList): readonly SourceFile[] {
  const prefix = prefixOf(files.map(stemOf));
  const collision = prefix && files.find((file) => stemOf(file) === prefix + PHYSICS);
  if (!collision) return files;
  const message = `${quote(stemOf(collision))} was taken for the collision mesh, and was not compared.`;
  issues.add("FIELD_IGNORED", message, { severity: "info", file: collision.name });
  return files.filter((file) => file !== collision);
}
