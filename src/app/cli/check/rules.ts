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

export class Rules {
  readonly all: readonly KeyedRule[];
  readonly #matchers = new Map<KeyedRule, (path: string) => boolean>();

  /** A key that is one of `paths` stands for that file alone, even if its name has brackets or stars. */
  constructor({ exports, options, build, assets = {} }: Project, paths: readonly string[]) {
    const known = new Set(paths.map(composed));
    this.all = [{ exports, options, build }, ...Object.entries(assets).map(([key, rule]) => ({ ...rule, key }))];
    for (const rule of this.all) {
      const { key } = rule;
      if (key === undefined) this.#matchers.set(rule, () => true);
      else if (key !== "" && !known.has(composed(key)))
        this.#matchers.set(rule, picomatch(composed(key), { dot: true }));
    }
  }

  /** From the widest to the narrowest: the top of the file, patterns in their order, then each path's own rule. */
  of(paths: readonly string[]): KeyedRule[] {
    const own = paths.flatMap((path) => this.all.filter((rule) => isRuleOf(path, rule)));
    const matching = [...this.#matchers].flatMap(([rule, matches]) =>
      paths.some((path) => matches(composed(path))) ? rule : [],
    );
    return [...new Set([...matching.filter((rule) => !own.includes(rule)), ...own])];
  }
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
