// An animation stack: layers of curves, blended into each property's value over time.
import { quat } from "gl-matrix";
import { createQuaternion } from "../../../../core/math/matrix.js";
import type { FbxContext } from "./context.js";
import { FbxCurve } from "./curve.js";
import type { FbxObject } from "./objects.js";
import { degreesOf, quaternionOf, rotationOrderOf } from "./rotation.js";
import { constant, derived, type Signal } from "./signal.js";

/** By `BlendMode`. The third mode mixes a layer with those below by its weight. */
const [ADDITIVE, OVERRIDE] = [0, 1];
/** Each layer and each connection between properties is a level of recursion. */
const MOST_LAYERS = 256;
const MOST_CONNECTIONS = 16;

/** A property's curve node in one layer. */
interface Keyed {
  readonly layer: FbxObject;
  readonly curveNode: FbxObject;
}

type Blend = (out: Float64Array, below: Float64Array, own: Float64Array, weight: number) => void;

const signedPower = (base: number, exponent: number): number =>
  exponent === 0 ? 1 : Math.sign(base) * Math.abs(base) ** exponent;

function blendOf(layer: FbxObject, object: FbxObject, property: string): Blend {
  const adds = layer.number("BlendMode", ADDITIVE) === ADDITIVE;
  if (property === "Lcl Rotation" && layer.number("RotationAccumulationMode", 0) === 0) {
    const order = rotationOrderOf(object);
    return (out, below, own, weight) => {
      const [base, turn] = [quaternionOf(below, order), quaternionOf(own, order)];
      if (adds) quat.multiply(base, base, quat.slerp(turn, createQuaternion(), turn, weight));
      else quat.slerp(base, base, turn, weight);
      degreesOf(quat.normalize(base, base) as Float64Array, order, out);
    };
  }
  const multiplies = property === "Lcl Scaling" && layer.number("ScaleAccumulationMode", 0) === 0;
  return (out, below, own, weight) => {
    const kept = adds ? 1 : 1 - weight;
    for (let i = 0; i < out.length; i++) {
      out[i] = multiplies
        ? signedPower(below[i], kept) * signedPower(own[i], weight)
        : kept * below[i] + weight * own[i];
    }
  };
}

export class Stack {
  /** The curve nodes of each object's properties, lowest layer first. */
  readonly keyed = new Map<FbxObject, Map<string, Keyed[]>>();
  readonly #curves = new Map<FbxObject, FbxCurve>();
  readonly #base: FbxObject | undefined;

  /** Without `object` nothing is keyed, and every property has its own value. */
  constructor(
    private readonly context: FbxContext,
    readonly object?: FbxObject,
  ) {
    const layers = object?.attached("AnimationLayer") ?? [];
    if (layers.length > MOST_LAYERS) object?.invalid(`it has more than ${MOST_LAYERS} layers`);
    this.#base = layers[0];
    const hasSolo = layers.some((layer) => layer.number("Solo", 0));
    for (const layer of layers) {
      if (layer.number("Mute", 0) || (hasSolo && layer !== this.#base && !layer.number("Solo", 0))) continue;
      for (const curveNode of layer.attached("AnimationCurveNode")) this.#add(layer, curveNode);
    }
  }

  #add(layer: FbxObject, curveNode: FbxObject): void {
    this.context.work.spend(50 * curveNode.destinations.length);
    for (const { object, into } of curveNode.destinations) {
      if (into === undefined) continue;
      const properties = this.keyed.get(object) ?? new Map<string, Keyed[]>();
      const others = properties.get(into)?.filter((each) => each.layer !== layer) ?? [];
      this.keyed.set(object, properties.set(into, [...others, { layer, curveNode }]));
    }
  }

  #curve(object: FbxObject): FbxCurve | undefined {
    let curve = this.#curves.get(object);
    if (!curve) {
      curve = new FbxCurve(object, this.context.header);
      this.context.work.spend(curve.seconds.length);
      this.#curves.set(object, curve);
    }
    return curve.seconds.length > 0 ? curve : undefined;
  }

  /** A component without a curve has the curve node's value, or else the property's own. */
  #valueOf(curveNode: FbxObject, property: string, own: readonly number[]): Signal {
    this.context.work.spend(curveNode.sources.length);
    const names = own.length === 1 ? [`d|${property}`] : ["d|X", "d|Y", "d|Z"];
    const curves = names.map((name) => {
      const link = curveNode.sources.find(
        ({ object, into }) => object.kind === "AnimationCurve" && (into === name || own.length === 1),
      );
      return link && this.#curve(link.object);
    });
    const out = Float64Array.from(names, (name, i) => (curves[i] ? 0 : curveNode.number(name, own[i])));
    return {
      curves: curves.filter((curve) => curve !== undefined),
      isLinear: true,
      at(seconds) {
        for (let i = 0; i < out.length; i++) out[i] = curves[i]?.at(seconds) ?? out[i];
        return out;
      },
    };
  }

  #weightOf(layer: FbxObject): Signal {
    const own = [layer.number("Weight", 100)];
    const [keyed] = this.keyed.get(layer)?.get("Weight") ?? [];
    return keyed ? this.#valueOf(keyed.curveNode, "Weight", own) : constant(own);
  }

  /** A property of one or three numbers. `byDefault` counts where neither the object nor its template has it. */
  signal(object: FbxObject, property: string, byDefault: readonly number[], depth = 0): Signal {
    const driver = object.drivers?.get(property);
    if (driver?.from !== undefined && depth < MOST_CONNECTIONS) {
      return this.signal(driver.object, driver.from, object.vector(property, byDefault), depth + 1);
    }
    const own = object.vector(property, byDefault);
    let signal: Signal | undefined;
    for (const { layer, curveNode } of this.keyed.get(object)?.get(property) ?? []) {
      const value = this.#valueOf(curveNode, property, own);
      if (layer === this.#base || layer.number("BlendMode", ADDITIVE) === OVERRIDE) {
        signal = value;
        continue;
      }
      const blend = blendOf(layer, object, property);
      signal = derived(
        own.length,
        [signal ?? constant(own), value, this.#weightOf(layer)],
        (out, [below, above, [percent]]) => blend(out, below, above, Math.min(1, Math.max(0, percent / 100))),
      );
    }
    return signal ?? constant(own);
  }

  /** Frees the decoded curves. They are read again if they are needed. */
  release(): void {
    this.#curves.clear();
  }

  /** Whether any of an object's properties may differ from its own value. */
  touches(object: FbxObject): boolean {
    return this.keyed.has(object) || object.drivers !== undefined;
  }

  /** The first and last second that the stack states, if it states any. */
  get span(): [number, number] | undefined {
    const spans = ["Local", "Reference"].map((kind) =>
      ["Start", "Stop"].map((end) => (this.object?.number(kind + end, 0) ?? 0) / this.context.header.ticksPerSecond),
    );
    return spans.find(([start, stop]) => stop > start) as [number, number] | undefined;
  }
}
