import type { BlenderSettings } from "../blender/run-blender.js";

export interface CheckFlags extends BlenderSettings {
  readonly accept?: boolean;
  readonly shard?: readonly [shard: number, shards: number];
  readonly jobs?: number;
  readonly cache?: string | false;
  readonly verbose?: boolean;
  readonly json?: boolean;
  readonly junit?: string;
  readonly markdown?: string;
  readonly html?: string;
}

export const CACHE_FOLDER = ".rigproof-cache";
