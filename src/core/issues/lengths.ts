// Lengths as people write and read them: `5mm`, `0.3%`, "13 mm, 0.15% of its size".
import { figure } from "./wording.js";

export const UNIT_SYSTEMS = ["METRIC", "IMPERIAL", "NONE"] as const;

/** What one world unit is in the scene. */
export interface Unit {
  readonly meters: number;
  readonly system: (typeof UNIT_SYSTEMS)[number];
}

/** What gives a length its meaning: the scene's unit, and the rig's size in world units. */
export interface Dimensions {
  readonly size: number;
  readonly unit: Unit;
}

export const METRE: Unit = { meters: 1, system: "METRIC" };

/** A number of world units, or text with a unit or a percentage of the rig's size. */
export type Length = number | string;

const METERS_IN: Readonly<Record<string, number>> = { mm: 0.001, cm: 0.01, m: 1, in: 0.0254, ft: 0.3048 };
const LENGTH = /^\s*((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)\s*(%|mm|cm|m|in|ft)?\s*$/i;

/** The length in its one spelling, or undefined if the text is not a length. */
export function parseLength(text: string): Length | undefined {
  const [, amount, suffix] = LENGTH.exec(text) ?? [];
  if (amount === undefined) return undefined;
  return suffix ? `${Number(amount)}${suffix.toLowerCase()}` : Number(amount);
}

export const amountOf = (length: Length): number => Number.parseFloat(String(length));

export function inWorldUnits(length: Length, { size, unit }: Dimensions): number {
  if (typeof length === "number") return length;
  const suffix = LENGTH.exec(length)?.[2] ?? "";
  return amountOf(length) * (suffix === "%" ? size / 100 : METERS_IN[suffix] / unit.meters);
}

/** Two significant digits, unless that would round the whole part. */
export const roughly = (value: number): string =>
  value >= 100 && value < 1e9 ? value.toFixed(0) : figure(Number(value.toPrecision(2)));

/** A distance in world units, as the scene would show it: "13 mm", "1.2 m", "0.5 in". */
export function lengthText(distance: number, { meters, system }: Unit): string {
  // Exporters take a scene without units to be in metres.
  const real = distance * meters;
  const [small, large] = system === "IMPERIAL" ? ["in", "ft"] : ["mm", "m"];
  const name = real >= METERS_IN[large] ? large : small;
  return `${roughly(real / METERS_IN[name])} ${name}`;
}

/** "13 mm (0.15% of its size)". */
export function errorText(distance: number, { size, unit }: Dimensions): string {
  const share = distance / size;
  const part = share >= 2 ? `${roughly(share)} times its size` : `${roughly(100 * share)}% of its size`;
  return Number.isFinite(share) ? `${lengthText(distance, unit)} (${part})` : lengthText(distance, unit);
}
