// An FBX's objects, their properties, and the connections between them.
import { refuse } from "../../../../core/issues/refusal.js";
import { quote } from "../../../../core/issues/wording.js";
import { type FbxRecord, type FbxValue, Fields, type Numbers } from "../container/record.js";

/** A `P` record has a name, a type, a label and flags before its value. */
const FIRST_VALUE = 4;

type Properties = ReadonlyMap<FbxValue, readonly FbxValue[]>;

const propertiesIn = (fields: Fields): Properties =>
  new Map(fields.within("Properties70").all.map(({ values }) => [values[0], values.slice(FIRST_VALUE)]));

/** One end of a connection, as the other end sees it. */
export interface Connection {
  readonly object: FbxObject;
  /** The destination's property that the connection goes into, if not the whole object. */
  readonly into: string | undefined;
  /** The source's property that it comes from. */
  readonly from: string | undefined;
}

export class FbxObject {
  /** What is connected into this object, in the file's order: a node's children and geometry, a layer's curve nodes. */
  readonly sources: Connection[] = [];
  /** What this object is connected into. */
  readonly destinations: Connection[] = [];
  /** Later records with its id. Blender repeats the ids of leaf bones where two armatures have bones of one name. */
  readonly namesakes: FbxObject[] = [];
  /** The properties that take their value from another object's. */
  drivers: Map<string, Connection> | undefined;
  /** Such as "Model" or "Deformer". */
  readonly kind: string;
  readonly name: string;
  /** Such as "LimbNode" or "Cluster". */
  readonly subtype: string;
  #properties: Properties | undefined;

  constructor(
    private readonly record: FbxRecord,
    [, label, subtype]: readonly FbxValue[] = [],
    private readonly template?: Properties,
  ) {
    this.kind = record.name;
    this.subtype = typeof subtype === "string" ? subtype : "";
    // A binary file writes "name\0\1Class", and a text file "Class::name".
    const text = typeof label === "string" ? label : "";
    const end = text.lastIndexOf("\0\x01");
    this.name = end >= 0 ? text.slice(0, end) : text.replace(/^\w*::/, "");
  }

  /** Parsed on each use. */
  get fields(): Fields {
    return new Fields(this.record);
  }

  #property(name: string): readonly FbxValue[] | undefined {
    this.#properties ??= propertiesIn(this.fields);
    return this.#properties.get(name) ?? this.template?.get(name);
  }

  /** A property's numbers, as many as the default has. */
  vector(name: string, byDefault: readonly number[]): readonly number[] {
    const values = this.#property(name);
    if (!values?.length) return byDefault;
    return byDefault.map((_, at) => {
      const value = typeof values[at] === "bigint" ? Number(values[at]) : values[at];
      return typeof value === "number" && Number.isFinite(Math.fround(value)) ? value : this.#notFinite(name);
    });
  }

  number(name: string, byDefault: number): number {
    return this.vector(name, [byDefault])[0];
  }

  /** The array in a child record, which must be finite and have a whole number of elements of this size. */
  finiteNumbers(fields: Fields, name: string, size = 1): Numbers {
    const numbers = fields.numbers(name);
    if (numbers.length % size !== 0)
      this.invalid(`its ${name} are ${numbers.length} numbers, not a multiple of ${size}`);
    for (let i = 0; i < numbers.length; i++) if (!Number.isFinite(Math.fround(numbers[i]))) this.#notFinite(name);
    return numbers;
  }

  /** The objects of a kind that are connected into the whole of this one. */
  attached(kind: string, subtype?: string): FbxObject[] {
    const found = this.sources.filter(
      ({ object, into }) =>
        into === undefined && object.kind === kind && (subtype ?? object.subtype) === object.subtype,
    );
    return [...new Set(found.map(({ object }) => object))];
  }

  get label(): string {
    return `${this.subtype.slice(0, 40) || this.kind} ${quote(this.name)}`;
  }

  invalid(cause: string): never {
    return refuse("INVALID_FIELD", `The FBX's ${this.label}: ${cause}.`);
  }

  #notFinite(name: string): never {
    return refuse("NON_FINITE", `The FBX's ${this.label} has a value in ${quote(name)} that is not a finite number.`);
  }
}

function templatesIn(sections: Fields): Map<FbxValue, Properties> {
  const types = sections.within("Definitions").named("ObjectType");
  return new Map(types.map((type) => [type.values[0], propertiesIn(new Fields(type).within("PropertyTemplate"))]));
}

/** The id of the scene's root, which has no record. */
const ROOT = 0;

export interface FbxObjects {
  /** In the file's order. */
  ofKind(kind: string): FbxObject[];
  readonly byId: ReadonlyMap<FbxValue | undefined, FbxObject>;
  /** The nodes that are connected to the scene's root. */
  readonly roots: ReadonlySet<FbxObject>;
}

export function objectsOf(sections: Fields): FbxObjects {
  const templates = templatesIn(sections);
  const byId = new Map<FbxValue, FbxObject>();
  for (const record of sections.within("Objects").all) {
    const { values } = record;
    if (typeof values[0] !== "number" && typeof values[0] !== "bigint") continue;
    const object = new FbxObject(record, values, templates.get(record.name));
    const earlier = byId.get(values[0]);
    if (earlier) earlier.namesakes.push(object);
    else byId.set(values[0], object);
  }

  const roots = new Set<FbxObject>();
  const repeated: FbxObject[] = [];
  for (const { values } of sections.within("Connections").all) {
    // The type says for each end whether it is an object or a property. A property's name follows its object's id.
    const [type] = values;
    const [hasFrom, hasInto] = [type === "PO" || type === "PP", type === "OP" || type === "PP"];
    const at = hasFrom ? 3 : 2;
    const [first, destination] = [byId.get(values[1]), byId.get(values[at])];
    // Each record of a repeated node takes the next of the parents that its id is given.
    const isParent = ({ object }: Connection): boolean => object.kind === "Model";
    const spare =
      first?.kind === "Model" && destination?.kind === "Model" && first.destinations.some(isParent)
        ? first.namesakes.shift()
        : undefined;
    if (spare) repeated.push(spare);
    const source = spare ?? first;
    if (source && values[at] === ROOT) roots.add(source);
    // Programs leave connections to objects that they did not export.
    if (!source || !destination) continue;
    const [from, into] = [hasFrom ? String(values[2]) : undefined, hasInto ? String(values[at + 1]) : undefined];
    destination.sources.push({ object: source, from, into });
    source.destinations.push({ object: destination, from, into });
    if (from === undefined || into === undefined) continue;
    destination.drivers ??= new Map();
    destination.drivers.set(into, { object: source, from, into });
  }
  return { ofKind: (kind) => [...byId.values(), ...repeated].filter((object) => object.kind === kind), byId, roots };
}
