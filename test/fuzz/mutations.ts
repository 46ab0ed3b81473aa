/** A seeded source of choices (a 32-bit counter through the MurmurHash3 finaliser). */
export class Dice {
  #state: number;

  constructor(seed: number, index: number) {
    this.#state = seed;
    this.#state = this.below(2 ** 32) + Math.imul(index, 0x2545f491);
  }

  below(count: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * count);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }
}

const TOKENS = [
  ...'{}[]",:\\-.e\0\n',
  "null",
  "NaN",
  "1e999",
  "-1",
  "\r\n",
  "--",
  "\\ud800",
  "__proto__",
  "4294967295",
];
const ODD_BYTES = [0, 0x1b, 0x1f, 0x5a, 0x5f, 0x7f, 0x80, 0x9a, 0x9f, 0xba, 0xbf, 0xc2, 0xd8, 0xf7, 0xf9, 0xff];

export function mutateBytes(original: Uint8Array, dice: Dice): Uint8Array {
  let bytes = Buffer.from(original);
  for (let round = dice.below(3); round >= 0; round--) {
    const [at, length] = [dice.below(bytes.length), 1 + dice.below(dice.pick([4, 40, 400]))];
    const splice = (removed: number, added: Uint8Array | number[] | string) =>
      Buffer.concat([bytes.subarray(0, at), Buffer.from(added as string), bytes.subarray(at + removed)]);
    bytes = dice.pick([
      () => splice(1, [bytes[at] ^ (1 << dice.below(8))]),
      () => splice(1, [dice.pick(ODD_BYTES)]),
      () => splice(4, dice.pick([[255, 255, 255, 255], [255, 255, 255, 127], Array(4).fill(0)])),
      () => splice(dice.below(2), dice.pick(TOKENS)),
      () => splice(length, []),
      () => splice(0, bytes.subarray(dice.below(bytes.length)).subarray(0, length)),
      () => bytes.subarray(0, at),
    ])();
  }
  return bytes;
}

const NUMBERS = [0, 1, -1, 2, 0.5, 33, 1e-9, 1e-40, 1e-320, 65_536, 1e9, 2 ** 32, 1e19, 3e38, -3e38, 1e39, 1e308];
const TEXTS = ["", " ", "__proto__", "constructor", "toString", "0", "骨\n\0", "\ud800", 'a"]~/', "x".repeat(300)];
const OTHERS = [null, true, false, [], {}, [[]], [null], [{}], { length: 3 }, { toString: 1, valueOf: 1 }];

interface Place {
  parent: any;
  key: string | number;
}

/** Places by their kind of path, so that a rare field is chosen as often as a vertex. */
function placesOf(root: object): Place[][] {
  const byPath = new Map<string, Place[]>();
  const pending: [any, string][] = [[root, ""]];
  for (const [parent, path] of pending) {
    for (const key of Array.isArray(parent) ? parent.keys() : Object.keys(parent)) {
      const here = `${path}/${typeof key === "number" ? "" : key}`;
      byPath.set(here, byPath.get(here) ?? []);
      byPath.get(here)!.push({ parent, key });
      if (typeof parent[key] === "object" && parent[key] !== null) pending.push([parent[key], here]);
    }
  }
  return [...byPath.values()];
}

function scaled(value: any, factor: number): unknown {
  if (Array.isArray(value)) return value.map((item) => scaled(item, factor));
  return typeof value === "number" ? value * factor : value;
}

/** Changes values, types, keys and references, and leaves the syntax valid. */
export function mutateValue(original: object, dice: Dice): object {
  const root = structuredClone(original);
  const kinds = placesOf(root);
  const valueAt = ({ parent, key }: Place) => structuredClone(parent[key]);
  const names = kinds.flat().filter(({ parent, key }) => key === "name" && typeof parent[key] === "string");
  for (let round = dice.pick([0, 0, 1, 2]); round >= 0; round--) {
    const alike = dice.pick(kinds);
    const { parent, key } = dice.pick(alike);
    const put = (name: string | number, value: unknown) =>
      Object.defineProperty(parent, name, { value, enumerable: true, configurable: true, writable: true });
    const name = () => (names.length > 0 && dice.below(4) > 0 ? valueAt(dice.pick(names)) : dice.pick(TEXTS));
    const ofItsType = () =>
      typeof parent[key] === "string"
        ? name()
        : typeof parent[key] === "boolean"
          ? !parent[key]
          : scaled(parent[key], dice.pick(NUMBERS));
    const other = dice.pick(dice.pick(kinds));
    dice.pick([
      () => put(key, ofItsType()),
      () => put(key, ofItsType()),
      () => put(key, dice.pick(NUMBERS)),
      () => put(key, structuredClone(dice.pick([...TEXTS, ...OTHERS]))),
      () => put(key, valueAt(dice.pick(alike))),
      () => put(key, valueAt(other)),
      () => (Array.isArray(parent) ? parent.splice(Number(key), 1) : delete parent[key]),
      () => (Array.isArray(parent) ? parent.push(valueAt({ parent, key })) : put(other.key, valueAt(other))),
      () => (Array.isArray(parent) ? parent.reverse() : put(dice.pick(TEXTS), valueAt({ parent, key }))),
    ])();
  }
  return root;
}

const WORDS = [
  "true",
  "1..3",
  "3..1",
  "1..2:0",
  "0..1:1e-300",
  "1,,2",
  "NaN",
  "-0",
  "%",
  "%ff",
  "%00",
  "a:b",
  "[]",
  "{}",
];

/** A query of an operation's own options. `wild` adds values and keys that no schema takes. */
export function randomQuery(parameters: any[], names: string[], dice: Dice, wild: boolean): string {
  const pairs = Array.from({ length: dice.below(3) + Number(wild) }, () => {
    const { name, schema } = dice.pick(parameters);
    const fitting =
      schema.enum ?? schema.items?.enum ?? BY_TYPE[schema.type] ?? (name === "frames" ? ["1..3", "-9,0.5,1e6"] : names);
    const odd = wild && dice.below(2) === 0;
    const value = odd
      ? dice.pick([...WORDS, ...NUMBERS, ...TEXTS.slice(0, 6), ...names])
      : encodeURIComponent(dice.pick(fitting));
    return [wild && dice.below(8) === 0 ? dice.pick([`${name}[]`, "__proto__", "", name.toUpperCase()]) : name, value];
  });
  return (wild ? pairs : [...new Map(pairs as [string, string][])]).map((pair) => pair.join("=")).join("&");
}

const BY_TYPE: Record<string, unknown[]> = {
  boolean: [true, false],
  integer: [1, 2, 4],
  number: [0.001, 0.5, 1, 7.25],
};
