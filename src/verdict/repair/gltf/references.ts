// Where a glTF's JSON holds the indices of accessors and buffer views.
import type { GLTF } from "@gltf-transform/core";
import { isRecord } from "../../../assets/document/read/reading.js";
import { DRACO } from "../../../assets/formats/gltf/read/schema.js";

/** An object and the key under which it holds an index. */
export type IndexField = readonly [holder: Record<string, number>, key: string];

export function referencesIn(holder: unknown, ...keys: string[]): IndexField[] {
  if (!isRecord(holder)) return [];
  const held = (keys.length > 0 ? keys : Object.keys(holder)).filter((key) => typeof holder[key] === "number");
  return held.map((key) => [holder as Record<string, number>, key]);
}

/** Draco numbers its attributes, and lists them by the same names as the primitive. */
export const dracoOf = ({ extensions }: GLTF.IMeshPrimitive) =>
  extensions?.[DRACO] as { attributes: Record<string, number> } | undefined;

const primitiveReferences = ({ attributes, targets = [] }: GLTF.IMeshPrimitive): IndexField[] =>
  [attributes, ...targets].flatMap((holder) => referencesIn(holder));

export function accessorReferences({ meshes = [], skins = [], animations = [] }: GLTF.IGLTF): IndexField[] {
  const primitives = meshes.flatMap((mesh) => mesh.primitives);
  return [
    ...primitives.flatMap((primitive) => [...primitiveReferences(primitive), ...referencesIn(primitive, "indices")]),
    ...skins.flatMap((skin) => referencesIn(skin, "inverseBindMatrices")),
    ...animations.flatMap(({ samplers }) => samplers.flatMap((sampler) => referencesIn(sampler, "input", "output"))),
  ];
}

export function viewReferences({ accessors = [], images, meshes = [] }: Omit<GLTF.IGLTF, "asset">): IndexField[] {
  const holders = [
    ...accessors.flatMap((each) => [each, each?.sparse?.indices, each?.sparse?.values]),
    ...[images].flat(),
    ...meshes.flatMap(({ primitives }) => primitives.map(dracoOf)),
  ];
  return holders.flatMap((holder) => referencesIn(holder, "bufferView"));
}

export const MESHOPT_EXTENSIONS = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/** These hold no index of an accessor or buffer view that a repair could free. */
const WITHOUT_REFERENCES = /^KHR_(materials_|texture_transform|lights_punctual|draco_mesh)|_meshopt_compression$/;

/** Every key and number within the other extensions. Any such number may be an index. */
export function extensionNumbers(json: GLTF.IGLTF): { keys: Set<string>; numbers: Set<number> } {
  const found = { keys: new Set<string>(), numbers: new Set<number>() };
  const pending: [value: unknown, isInside: boolean][] = [[json, false]];
  for (const [value, isInside] of pending) {
    if (typeof value !== "object" || value === null) continue;
    for (const [key, child] of Object.entries(value)) {
      if (isInside && typeof child === "number") {
        found.keys.add(key);
        found.numbers.add(child);
      } else if (typeof child === "object" && !WITHOUT_REFERENCES.test(key)) {
        pending.push([child, isInside || key === "extensions"]);
      }
    }
  }
  return found;
}

/** A list of accessors or buffer views that gains and loses entries, while those that stay keep their indices. */
export class StableList<Entry extends object> {
  /** The entries that may go once nothing refers to them. */
  readonly #disposable: Set<Entry>;
  /** Entries from here on are new, so nothing that is unknown to us holds their indices. */
  readonly #firstNew: number;

  constructor(
    readonly entries: Entry[],
    references: readonly IndexField[],
    pinned: ReadonlySet<number>,
    /** A small valid entry, for a gap that nothing fills. */
    private readonly placeholder: () => Entry,
  ) {
    const free = references.map(([holder, key]) => holder[key]).filter((index) => !pinned.has(index));
    this.#disposable = new Set(free.map((index) => entries[index]));
    this.#firstNew = entries.length;
  }

  add(entry: Entry): number {
    this.#disposable.add(entry);
    return this.entries.push(entry) - 1;
  }

  /** Drops the entries that `references` no longer use, and moves new ones into the gaps. */
  collect(references: readonly IndexField[]): void {
    const { entries } = this;
    const used = new Set(references.map(([holder, key]) => holder[key]));
    const isGap = (index: number): boolean => !used.has(index) && this.#disposable.has(entries[index]);
    const gaps = [...entries.keys()].filter(isGap).reverse();
    const moves = new Map<number, number>();
    for (let last = entries.length - 1; gaps.length > 0; last--) {
      if (last === gaps[0]) gaps.shift();
      else if (last < this.#firstNew) break;
      else {
        const gap = gaps.pop() as number;
        entries[gap] = entries[last];
        moves.set(last, gap);
      }
      entries.pop();
    }
    for (const gap of gaps) {
      entries[gap] = this.placeholder();
      this.#disposable.add(entries[gap]);
    }
    for (const [holder, key] of references) holder[key] = moves.get(holder[key]) ?? holder[key];
  }
}
