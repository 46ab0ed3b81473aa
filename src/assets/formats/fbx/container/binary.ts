// Binary FBX. A record is its end offset, its values' count and length, its name, its values, and its children.
import type { Limits } from "../../../../../schemas/limits.js";
import { reserveMemory } from "../../../../core/model/memory.js";
import { inflateChecked } from "../../../document/decode/inflate.js";
import { Budget } from "../../budget.js";
import { type FbxRecord, type FbxValue, malformed, type Numbers } from "./record.js";

const HEADER = 27;
const [ZERO_AT, BIG_ENDIAN_AT, VERSION_AT] = [20, 22, 23];
/** From this version on, offsets and counts have 64 bits. */
const WIDE_OFFSETS = 7500;

/** The bytes of one value, by its type's letter. A capital is a single value, and a small letter an array. */
const SIZES: Record<string, number | undefined> = { B: 1, C: 1, Z: 1, Y: 2, I: 4, F: 4, D: 8, L: 8 };

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

function numbersOf(type: string, { buffer, length }: Uint8Array): Numbers {
  if (type === "d") return new Float64Array(buffer, 0, length / 8);
  if (type === "f") return new Float32Array(buffer, 0, length / 4);
  if (type === "i") return new Int32Array(buffer, 0, length / 4);
  if (type !== "l") return new Uint8Array(buffer, 0, length);
  const halves = new Int32Array(buffer, 0, length / 4);
  const numbers = new Float64Array(length / 8);
  for (let i = 0; i < numbers.length; i++) numbers[i] = halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0);
  return numbers;
}

export class BinaryFbx {
  readonly version: number;
  readonly #view: DataView;
  readonly #isLittle: boolean;
  readonly #offsetSize: number;
  readonly #parsed: Budget;
  readonly #decoded: Budget;

  constructor(
    private readonly bytes: Uint8Array,
    limits: Limits,
  ) {
    if (bytes.length < HEADER) malformed("it is cut short within its header");
    if (bytes[ZERO_AT] !== 0) malformed("its header is damaged, as happens when a binary file is copied as text");
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#isLittle = bytes[BIG_ENDIAN_AT] === 0;
    this.version = this.#word(VERSION_AT);
    this.#offsetSize = this.version >= WIDE_OFFSETS ? 8 : 4;
    // A sound file has each record parsed only a few times, and a record has at least 13 bytes.
    this.#parsed = new Budget(limits.containers + 2 * bytes.length, "records and values to read", "containers");
    this.#decoded = new Budget(4 * limits.body_bytes, "bytes of geometry and keys once decoded", "body_bytes");
  }

  /** The records at the top. They end with an empty record, without which the file is cut short. */
  get children(): FbxRecord[] {
    return this.records(HEADER, this.bytes.length, true);
  }

  #word(at: number): number {
    return this.#view.getUint32(at, this.#isLittle);
  }

  #long(at: number): number | bigint {
    const [low, high] = this.#isLittle ? [at, at + 4] : [at + 4, at];
    const value = this.#view.getInt32(high, this.#isLittle) * 2 ** 32 + this.#word(low);
    return Number.isSafeInteger(value) ? value : this.#view.getBigInt64(at, this.#isLittle);
  }

  #offset(at: number): number {
    return this.#offsetSize === 8 ? Number(this.#long(at)) : this.#word(at);
  }

  #text(start: number, end: number): string {
    // Nearly all texts are short and ASCII, and for those this loop is several times as fast as the decoder.
    let text = "";
    for (let at = start; at < end; at++) {
      if (this.bytes[at] >= 0x80 || end - start > 32) return UTF8.decode(this.bytes.subarray(start, end));
      text += String.fromCharCode(this.bytes[at]);
    }
    return text;
  }

  records(start: number, end: number, needsTerminator = false): FbxRecord[] {
    const size = this.#offsetSize;
    const records: FbxRecord[] = [];
    for (let at = start; at < end || needsTerminator; ) {
      const nameAt = at + 3 * size + 1;
      if (nameAt > end) malformed(`it is cut short or damaged at byte ${at}`);
      const next = this.#offset(at);
      if (next === 0 && this.bytes[nameAt - 1] === 0) {
        if (!needsTerminator && nameAt < end) malformed(`the list of records at byte ${start} ends early`);
        break;
      }
      const valuesAt = nameAt + this.bytes[nameAt - 1];
      const childrenAt = valuesAt + this.#offset(at + 2 * size);
      if (next > this.bytes.length) malformed(`it is cut short: the record at byte ${at} ends at ${next}`);
      if (childrenAt < valuesAt || next < childrenAt || next > end)
        malformed(`the record at byte ${at} has a false length`);
      const count = this.#offset(at + size);
      this.#parsed.spend(4);
      records.push(new BinaryRecord(this, this.#text(nameAt, valuesAt), count, valuesAt, childrenAt, next));
      at = next;
    }
    return records;
  }

  values(start: number, end: number, count: number): FbxValue[] {
    const values: FbxValue[] = [];
    let at = start;
    while (values.length < count && at < end) {
      const type = String.fromCharCode(this.bytes[at++]);
      const isText = type === "S" || type === "R";
      const head = SIZES[type] ?? (isText ? 4 : "bcifdl".includes(type) ? 12 : undefined);
      if (head === undefined || at + head > end) return malformed(`the value at byte ${at - 1} is damaged`);
      // A text's or an array's head ends with the length of its data.
      const next = at + head + (SIZES[type] ? 0 : this.#word(at + head - 4));
      if (next > end) malformed(`the value at byte ${at - 1} has a false length`);
      if (isText) values.push(type === "S" ? this.#text(at + head, next) : "");
      else values.push(SIZES[type] ? this.#scalar(type, at) : this.#array.bind(this, type, at, next));
      this.#parsed.spend(1);
      at = next;
    }
    if (values.length !== count || at !== end) malformed(`the values at byte ${start} have a false count`);
    return values;
  }

  #scalar(type: string, at: number): number | bigint {
    if (type === "L") return this.#long(at);
    if (type === "D") return this.#view.getFloat64(at, this.#isLittle);
    if (type === "F") return this.#view.getFloat32(at, this.#isLittle);
    if (type === "I") return this.#view.getInt32(at, this.#isLittle);
    return type === "Y" ? this.#view.getInt16(at, this.#isLittle) : this.bytes[at];
  }

  #array(type: string, at: number, end: number): Numbers {
    const elementSize = SIZES[type.toUpperCase()] as number;
    const [size, encoding] = [this.#word(at) * elementSize, this.#word(at + 4)];
    const stored = this.bytes.subarray(at + 12, end);
    this.#decoded.spend(size);
    if (size > 2 ** 20) reserveMemory("Decompressing", 2 * this.#decoded.spent);
    // The copy is aligned, as a typed array needs.
    const bytes = encoding === 1 ? inflateUpTo(stored, size) : encoding === 0 ? new Uint8Array(stored) : undefined;
    if (bytes?.length !== size) return malformed(`the array at byte ${at - 1} is damaged, or has a false length`);
    if (!this.#isLittle) for (let i = 0; i < size; i += elementSize) bytes.subarray(i, i + elementSize).reverse();
    return numbersOf(type, bytes);
  }
}

/** Undefined if the stream is damaged, or holds more than the stated size. */
function inflateUpTo(packed: Uint8Array, size: number): Uint8Array | undefined {
  try {
    return inflateChecked(packed, size + 1, (soFar) => soFar > size && malformed("an array is too long"));
  } catch {
    return size === 0 ? new Uint8Array() : undefined;
  }
}

class BinaryRecord implements FbxRecord {
  constructor(
    private readonly file: BinaryFbx,
    readonly name: string,
    private readonly count: number,
    private readonly valuesAt: number,
    private readonly childrenAt: number,
    private readonly end: number,
  ) {}

  get values(): FbxValue[] {
    return this.file.values(this.valuesAt, this.childrenAt, this.count);
  }

  get children(): FbxRecord[] {
    return this.file.records(this.childrenAt, this.end);
  }
}
