// Which parts of rigproof.json apply to an asset.
import picomatch from "picomatch";
import type { AssetOptions, Project, Rule } from "../../../../schemas/project.js";

export interface KeyedRule extends Rule {
  /** Its key in `assets`. The settings at the top of the file have none. */
  readonly key?: string;
}

/** macOS may spell an accented letter in a file's name as two characters, where an editor writes one. */
const composed = (path: string): string => path.normalize("NFC");

export const isRuleOf = (path: string, { key }: KeyedRule): boolean =>
  key !== undefined && composed(key) === composed(path);

/**
 * Gives all the rules, and what finds those of some paths from the widest to the narrowest: the top of the file,
 * patterns in their order, then each path's own rule. A key that is one of `files` stands for that file alone, even if
 * its name has brackets or stars.
 */
export function rulesOf({ exports, options, build, assets = {} }: Project, files: readonly string[]) {
  const [top, known] = [{ exports, options, build }, new Set(files.map(composed))];
  const keyed = Object.entries(assets).map(([key, rule]) => ({ ...rule, key }));
  const patterns = keyed
    .filter(({ key }) => key !== "" && !known.has(composed(key)))
    .map((rule) => ({ rule, matches: picomatch(composed(rule.key), { dot: true }) }));
  const of = (paths: readonly string[]): KeyedRule[] => {
    const own = paths.flatMap((path) => keyed.filter((rule) => isRuleOf(path, rule)));
    const matching = patterns.filter(({ matches }) => paths.some((path) => matches(composed(path))));
    return [top, ...matching.map(({ rule }) => rule).filter((rule) => !own.includes(rule)), ...new Set(own)];
  };
  return { all: [top, ...keyed] as KeyedRule[], of };
}

/** Entries of `allow` and `deny` add up. For any other option, the last value wins. */
export function mergeOptions(all: readonly (AssetOptions | undefined)[]): AssetOptions {
  const given = all.flatMap((options) => Object.entries(options ?? {})).filter(([, value]) => value !== undefined);
  return {
    ...Object.fromEntries(given),
    allow: all.flatMap((options) => options?.allow ?? []),
    deny: all.flatMap((options) => options?.deny ?? []),
  };
}
