// An animation may spell a bone in another case than the reference does.
import type { Compiler } from "../../../../../schemas/targets.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quote } from "../../../../core/issues/wording.js";
import { foldCase } from "../compiler.js";
import type { SmdFile } from "./parse.js";

/** Gives each node the spelling that it has in the first file that names it. */
export function joinNames(
  files: readonly (SmdFile & { readonly name: string | undefined })[],
  compiler: Compiler | undefined,
  issues: IssueList,
): void {
  const exact = new Set<string>();
  const byFolded = new Map<string, string>();
  for (const { name: file, nodes } of files) {
    const taken = new Set(nodes.map(({ name }) => name));
    for (const node of nodes) {
      const { name, line } = node;
      const known = byFolded.get(foldCase(name));
      if (known === undefined || exact.has(name) || taken.has(known)) continue;
      node.name = known;
      taken.add(known);
      if (compiler !== "goldsrc") continue;
      const message = `SMD line ${line}: ${quote(name)} is ${quote(known)} in an earlier file. To GoldSrc's compiler, which minds the case, it is another bone.`;
      issues.add("COMPILER_REJECTS", message, { file, line, bone: known }, `case ${file}`);
    }
    for (const { name } of nodes) {
      exact.add(name);
      if (!byFolded.has(foldCase(name))) byFolded.set(foldCase(name), name);
    }
  }
}
