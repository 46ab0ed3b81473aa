// A glTF's JSON, read and written so that the numbers in extras and extensions keep their spelling.
// Parsing would round a 64-bit id, and would turn the float 1.0 into what many readers take for an integer.
import type { GLTF } from "@gltf-transform/core";
import { visit } from "jsonc-parser";

const MARK = "\0number ";
const MARKED = /"\\u0000number ([\d.eE+-]+)"/g;

/** The text must be valid JSON. */
export function parseVerbatim(text: string): GLTF.IGLTF {
  let marked = "";
  let end = 0;
  visit(text, {
    onLiteralValue(value: unknown, offset, length, _line, _column, pathOf) {
      const spelling = text.slice(offset, offset + length);
      if (typeof value !== "number" || spelling === String(value)) return;
      const path = pathOf();
      // The extensions of a buffer view hold offsets, which are read and rewritten.
      if (!path.includes("extras") && !(path.includes("extensions") && path[0] !== "bufferViews")) return;
      marked += text.slice(end, offset) + JSON.stringify(MARK + spelling);
      end = offset + length;
    },
  });
  return JSON.parse(marked + text.slice(end));
}

export const encodeVerbatim = (json: GLTF.IGLTF): Uint8Array =>
  new TextEncoder().encode(JSON.stringify(json).replace(MARKED, "$1"));
