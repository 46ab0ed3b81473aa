// What an FBX says of itself: its axes, unit, frame rate, clock and writer.

import type { Limits } from "../../../../../schemas/limits.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { parseAxes } from "../../../../core/math/coordinate-axes.js";
import type { CoordinateSystem } from "../../../../core/model/coordinate-system.js";
import { parseAscii } from "../container/ascii.js";
import { BinaryFbx } from "../container/binary.js";
import { Fields, malformed } from "../container/record.js";
import { asciiVersion, isBinaryFbx } from "../container/signature.js";
import { FbxObject } from "./objects.js";

const [OLDEST, FIRST_UNKNOWN] = [7100, 8000];

export interface Header {
  readonly coordinates: Required<CoordinateSystem>;
  readonly fps: number;
  readonly ticksPerSecond: number;
  readonly creator: string | undefined;
  readonly isFromBlender: boolean;
  readonly isFromMax: boolean;
  /** Whether the floats that describe keys' tangents are written as the integers with the same bits. */
  readonly hasTangentBits: boolean;
}

const NTSC = 1000 / 1001;
const CUSTOM = undefined;
/** By `TimeMode`. */
// biome-ignore format: a table
const FRAME_RATES = [30, 120, 100, 60, 50, 48, 30, 30, 30 * NTSC, 30 * NTSC, 25, 24, 1000, 24 * NTSC, CUSTOM, 96, 72, 60 * NTSC, 120 * NTSC];

/** FBX names the axes that point right, up and towards the viewer. In Blender those are +X, +Z and −Y. */
function axesOf(settings: FbxObject): string {
  const axis = (name: string, byDefault: number, sign: number): string =>
    (sign * settings.number(`${name}Sign`, 1) < 0 ? "-" : "") + "xyz"[settings.number(name, byDefault)];
  const axes = [axis("CoordAxis", 0, 1), axis("FrontAxis", 2, -1), axis("UpAxis", 1, 1)].join();
  return parseAxes(axes) ? axes : settings.invalid("CoordAxis, FrontAxis and UpAxis must be 0, 1 and 2 in some order");
}

function headerOf(sections: Fields, version: number, isBinary: boolean): Header {
  const name = "GlobalSettings";
  const settings = new FbxObject(sections.find(name) ?? { name, values: [], children: [] });
  const centimetres = settings.number("UnitScaleFactor", 1);
  if (!(centimetres > 1e-12)) settings.invalid(`UnitScaleFactor is ${centimetres}, and must be above 0`);
  const custom = settings.number("CustomFrameRate", 0);
  const extension = sections.within("FBXHeaderExtension");
  // From header version 1004, a file may count time in a coarser unit. The value 127 stands for the old one.
  const hasClock = Number(extension.value("FBXHeaderVersion")) >= 1004;
  const clock = (hasClock ? extension.within("OtherFlags").value("TCDefinition") : undefined) ?? 127;
  const info = extension.within("SceneInfo").within("Properties70").all;
  const creator = extension.text("Creator") || sections.text("Creator");
  return {
    coordinates: { axes: axesOf(settings), meters_per_unit: centimetres / 100 },
    fps: FRAME_RATES[settings.number("TimeMode", 0)] ?? (custom > 0 ? custom : 30),
    ticksPerSecond: clock === 127 ? 46_186_158_000 : 141_120_000,
    creator: creator || undefined,
    isFromBlender: creator.startsWith("Blender"),
    isFromMax: info.some(({ values }) => values[0] === "LastSaved|ApplicationName" && values.includes("3ds Max")),
    hasTangentBits: !isBinary && version >= 7200,
  };
}

/** `sections` are the records at the top. */
export function openFbx(bytes: Uint8Array, limits: Limits): { header: Header; sections: Fields } {
  const binary = isBinaryFbx(bytes) ? new BinaryFbx(bytes, limits) : undefined;
  const version = binary?.version ?? asciiVersion(bytes) ?? malformed("it has no FBX header");
  if (version < OLDEST || version >= FIRST_UNKNOWN) {
    const stated = `${Math.floor(version / 1000)}.${Math.floor(version / 100) % 10} (${version})`;
    refuse("UNSUPPORTED_FORMAT", `This is FBX ${stated}, and versions 7.1 to 7.9 are read. Export it as one of those.`);
  }
  const sections = new Fields(binary ?? parseAscii(bytes, limits));
  const missing = ["Objects", "Connections"].find((name) => !sections.find(name));
  if (missing) malformed(`it has no section ${missing}, so it may be cut short`);
  return { header: headerOf(sections, version, binary !== undefined), sections };
}
