// What rigproof.json holds that no asset needs any more.
import { splitEntries } from "../../../core/issues/allow-entry.js";
import type { Checked } from "./check-asset.js";
import type { Source } from "./find-assets.js";
import type { KeyedRule } from "./rules.js";

export interface Unneeded {
  /** The key in `assets`, if it is not the settings at the top. */
  readonly key?: string;
  readonly entry: string;
}

const usedEntries = ({ report }: Checked): string[] =>
  [...(report?.issues ?? []), ...(report?.causes ?? [])].flatMap(({ allow = "" }) => splitEntries(allow));

/** An entry is known to be idle only if every asset that it applies to was checked in this run, and passed. */
export function findUnneeded(
  rules: readonly KeyedRule[],
  sources: readonly Source[],
  results: readonly Checked[],
): Unneeded[] {
  const assets = sources.flatMap((source) => source.assets);
  const passed = new Map(results.flatMap((result) => (result.report?.ok ? [[result.asset, result]] : [])));
  return rules.flatMap((rule): Unneeded[] => {
    const { key, options } = rule;
    const concerned = assets.filter((asset) => asset.rules.includes(rule));
    if (!concerned.every((asset) => passed.has(asset))) return [];
    const used = new Set(concerned.flatMap((asset) => usedEntries(passed.get(asset) as Checked)));
    return (options?.allow ?? []).filter((entry) => !used.has(entry)).map((entry) => ({ key, entry }));
  });
}
