// The files that `check --html` keeps in its folder. A shard's files carry its number, so that shards can share one.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../exit.js";

export type Shard = readonly [shard: number, shards: number] | undefined;

export const INDEX_PAGE = "index.html";
export const VIEWER_SCRIPT = "rigproof-viewer.js";
const OUR_NAME = /(?:^index|-[0-9a-f]{8})(?:-(\d+)-of-(\d+))?\.html$/;

export const pageFile = (stem: string, shard: Shard): string => `${stem}${shard ? `-${shard.join("-of-")}` : ""}.html`;

/** The files that may be an earlier run's pages. Those of this run's other shards are not among them. */
export function earlierPages(folder: string, [shard, shards]: Shard = [1, 1]): string[] {
  const isEarlier = (name: string): boolean => {
    const found = OUR_NAME.exec(name);
    return found !== null && (Number(found[2]) !== shards || Number(found[1]) === shard);
  };
  // The folder is made, or refused, when the check starts.
  return (attempt(() => readdirSync(folder)) ?? []).flatMap((name) => (isEarlier(name) ? join(folder, name) : []));
}
