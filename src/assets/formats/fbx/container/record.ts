// Binary and ASCII FBX spell the same thing: a tree of named records, each with a list of values.
import { refuse } from "../../../../core/issues/refusal.js";

export type Numbers = Float64Array | Float32Array | Int32Array | Uint8Array;

/** An integer is a bigint only if a number cannot hold it. An array is decoded when its function is called. */
export type FbxValue = number | bigint | string | (() => Numbers);

export interface FbxRecord {
  readonly name: string;
  readonly values: readonly FbxValue[];
  /** A binary file is parsed again on each use. */
  readonly children: readonly FbxRecord[];
}

export const malformed = (cause: string, line?: number): never =>
  refuse("MALFORMED_BODY", `Not a valid FBX file: ${cause}.`, { line });

/** A record's children by name. Where a name repeats, the first counts. */
export class Fields {
  readonly all: readonly FbxRecord[];

  constructor(record: Pick<FbxRecord, "children"> | undefined) {
    this.all = record?.children ?? [];
  }

  find(name: string): FbxRecord | undefined {
    return this.all.find((record) => record.name === name);
  }

  named(name: string): FbxRecord[] {
    return this.all.filter((record) => record.name === name);
  }

  within(name: string): Fields {
    return new Fields(this.find(name));
  }

  value(name: string): FbxValue | undefined {
    return this.find(name)?.values[0];
  }

  text(name: string): string {
    const value = this.value(name);
    return typeof value === "string" ? value : "";
  }

  /** Empty if there is no such record. Some writers list the numbers as plain values. */
  numbers(name: string): Numbers {
    const values = this.find(name)?.values ?? [];
    const [first] = values;
    return typeof first === "function" ? first() : Float64Array.from(values, Number);
  }
}
