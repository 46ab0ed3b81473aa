// Names that an SMD can hold, and that the compilers read as they were meant. The format has no escapes.
import type { Compiler } from "../../../../../schemas/targets.js";
import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quote } from "../../../../core/issues/wording.js";
import type { BakedScene } from "../../../bake/scene.js";
import { numberRepeats } from "../../unique-names.js";
import { foldCase, LONGEST_MATERIAL, whySkipped } from "../compiler.js";

/** What would end a name or its line, or start a comment. */
const UNSAFE = /["\p{Cc}\p{Zl}\p{Zp}]|\/(?=\/)/gu;

/** The most bytes that the compilers keep of a bone's name. */
export const LONGEST_BONE = { source: 127, goldsrc: 31 };

export const NO_MATERIAL = "no_material";

export const quotable = (name: string): string => name.replace(UNSAFE, "_") || "_";

export const withoutAccents = (name: string): string => name.normalize("NFD").replace(/\p{M}/gu, "");

function cutToBytes(name: string, most: number): string {
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(most)).read);
}

/** The names cut to `longest` bytes, with a number on each that would differ from another only in case. */
export function distinctNames(wanted: readonly string[], longest: number): string[] {
  const cut = wanted.map((name) => cutToBytes(name, longest));
  return numberRepeats(cut, foldCase, (name, suffix) => cutToBytes(name, longest - suffix.length));
}

/** A material stands unquoted on a line of its own, so it must not look like a comment, a corner or `end`. */
function plainMaterial(given: string): string {
  // The compiler takes Blender's ".001" for an extension and removes it, which would make two materials one.
  const plain = quotable(withoutAccents(given).replace(/[^ -~]/gu, "_"))
    .replace(/^\s|\s$/g, "_")
    .replace(/\.(?=\d+$)/, "_");
  const misleads =
    /^([#;]|end(\s|$)|[\d.+-]+\s)/i.test(plain) || whySkipped(plain.slice(0, LONGEST_MATERIAL), "source");
  return misleads ? `_${plain}` : plain;
}

/** GoldSrc has no materials: the name is that of a BMP file. */
function materialNames(given: readonly string[], compiler: Compiler): string[] {
  const plain = given.map((name) => plainMaterial(name || NO_MATERIAL));
  if (compiler === "source") return distinctNames(plain, LONGEST_MATERIAL);
  const stems = plain.map((name) => name.replace(/\.bmp$/i, ""));
  return distinctNames(stems, LONGEST_MATERIAL - ".bmp".length).map((stem) => `${stem}.bmp`);
}

/** The scene with its nodes and materials named as an SMD for this compiler needs. */
export function withSmdNames(scene: BakedScene, issues: IssueList, compiler: Compiler = "source"): BakedScene {
  const report = (what: string, given: readonly string[], written: readonly string[]): void => {
    for (const [index, name] of given.entries()) {
      const message = `The compiler would misread the ${what}'s name ${quote(name)}; it is now ${quote(written[index])}.`;
      if (name !== "" && name !== written[index]) issues.add("NAME_CHANGED", message, {}, what);
    }
  };
  const bones = scene.nodes.map(({ name }) => name);
  const nodeNames = distinctNames(bones.map(quotable), LONGEST_BONE[compiler]);
  report("node", bones, nodeNames);

  const slots = scene.meshes.map(({ materials }) => (materials?.length ? materials : [""]));
  const materials = [...new Set(slots.flat())];
  const written = materialNames(materials, compiler);
  report("material", materials, written);
  const renamed = new Map(materials.map((name, index) => [name, written[index]]));
  return {
    ...scene,
    nodes: scene.nodes.map((node, index) => ({ ...node, name: nodeNames[index] })),
    meshes: scene.meshes.map((mesh, index) => ({
      ...mesh,
      materials: slots[index].map((name) => renamed.get(name) as string),
    })),
  };
}
