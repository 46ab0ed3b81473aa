import type { Limits } from "../../../../../schemas/limits.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { parseAscii } from "./ascii.js";
import { BinaryFbx } from "./binary.js";
import { Fields, malformed } from "./record.js";
import { asciiVersion, isBinaryFbx } from "./signature.js";

const [OLDEST, FIRST_UNKNOWN] = [7100, 8000];

export interface FbxContainer {
  readonly version: number;
  readonly isBinary: boolean;
  /** The records at the top. */
  readonly sections: Fields;
}

export function openFbx(bytes: Uint8Array, limits: Limits): FbxContainer {
  const binary = isBinaryFbx(bytes) ? new BinaryFbx(bytes, limits) : undefined;
  const version = binary?.version ?? asciiVersion(bytes) ?? malformed("it has no FBX header");
  if (version < OLDEST || version >= FIRST_UNKNOWN) {
    const stated = `${Math.floor(version / 1000)}.${Math.floor(version / 100) % 10} (${version})`;
    refuse("UNSUPPORTED_FORMAT", `This is FBX ${stated}, and versions 7.1 to 7.9 are read. Export it as one of those.`);
  }
  const sections = new Fields(binary ?? parseAscii(bytes, limits));
  const missing = ["Objects", "Connections"].find((name) => !sections.find(name));
  if (missing) malformed(`it has no section ${missing}, so it may be cut short`);
  return { version, isBinary: binary !== undefined, sections };
}
