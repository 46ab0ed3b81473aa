// Formats that are not read, so that a refusal can say what the file is.
import { extensionOf, type SourceFile } from "./source-file.js";

export const IMAGE = "an image";

/** Each with what its first bytes look like, and the extensions that decide if no content matches. */
const OTHER_FORMATS: [what: string, start: RegExp | undefined, ...extensions: string[]][] = [
  ["COLLADA (DAE)", /^\s*<[\s\S]*<COLLADA|^\s*<COLLADA/, "dae"],
  ["USD", /^(#usda|PXR-USDC|PK[\s\S]{28}[^\0]*\.usd)/, "usd", "usda", "usdc", "usdz"],
  ["an archive, which must be unpacked", /^(PK\p{Cc}{2}|7z\xbc\xaf|Rar!|[\s\S]{257}ustar)/u, "zip", "unitypackage"],
  ["Alembic", /^Ogawa/, "abc"],
  ["BVH", /^\s*HIERARCHY\s/, "bvh"],
  ["DMX", /^<!-- dmx /, "dmx"],
  ["a compiled Source model", /^IDST/, "mdl"],
  ["a Maya scene", /^(\/\/Maya|FOR[48])/, "ma", "mb"],
  ["PLY", /^ply\s/, "ply"],
  ["STL", /^solid\b/, "stl"],
  ["Wavefront OBJ", /^(\s*#.*)*\s*(mtllib|[ogv]) \S/, "obj"],
  ["a web page, as a failed download leaves", /^\s*<(!doctype )?html/i],
  [IMAGE, /^(\x89PNG|\xff\xd8\xff|RIFF[\s\S]{4}WEBP|\xabKTX)/],
  ["another program's own file", undefined, "3ds", "max", "c4d", "x", "pmx", "psk", "psa", "uasset", "tscn", "iqm"],
];

/** What a file is, if none of our formats knows its content. */
export function otherFormatOf({ bytes, name }: SourceFile): string | undefined {
  const text = String.fromCharCode(...bytes.subarray(0, 1024)).replace(/^\xef\xbb\xbf/, "");
  const [what] =
    OTHER_FORMATS.find(([, start]) => start?.test(text)) ??
    OTHER_FORMATS.find(([, , ...extensions]) => extensions.includes(extensionOf(name))) ??
    [];
  return what;
}
