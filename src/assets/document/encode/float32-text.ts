// Prints a float32 with the fewest digits that read back as the same float32.

import { POWERS_OF_TEN } from "../../../core/math/numbers.js";

/** The most bytes that one number takes. */
export const LONGEST_FLOAT32 = 24;

const [MINUS, POINT, ZERO, LETTER_E] = [45, 46, 48, 101];

// Between these, the powers of ten are exact, so `digits / 10^n` is the very double that a reader parses from the text.
const [SMALLEST_QUICK, LARGEST_QUICK] = [1e-13, 1e6];
const MOST_PLAIN_PLACES = 14;

/** Writes a finite float32 at `start`, and returns where it ends. */
export function printFloat32(bytes: Uint8Array, start: number, value: number): number {
  let at = start;
  if (value === 0) {
    bytes[at] = ZERO;
    return at + 1;
  }
  if (value < 0) bytes[at++] = MINUS;
  const size = Math.abs(value);
  if (size < SMALLEST_QUICK || size >= LARGEST_QUICK) return printBySearch(bytes, at, size);

  // Six digits are never too many: rounding to six finds any shorter spelling, padded with zeros. Nine are enough.
  let places = size < 1 ? 6 : 0;
  while (size * POWERS_OF_TEN[places] < 1e5) places++;
  let digits = Math.floor(size * POWERS_OF_TEN[places] + 0.5) | 0;
  while (Math.fround(digits / POWERS_OF_TEN[places]) !== size) {
    digits = Math.floor(size * POWERS_OF_TEN[++places] + 0.5) | 0;
  }
  for (; places > 0 && digits % 10 === 0; places--) digits = (digits / 10) | 0;
  if (places <= MOST_PLAIN_PLACES) return printDecimal(bytes, at, digits, places);

  const fraction = countDigits(digits) - 1;
  at = printDecimal(bytes, at, digits, fraction);
  bytes[at++] = LETTER_E;
  bytes[at++] = MINUS;
  return printDecimal(bytes, at, places - fraction, 0);
}

function countDigits(digits: number): number {
  let count = 9;
  while (count > 1 && digits < POWERS_OF_TEN[count - 1]) count--;
  return count;
}

/** Writes digits ÷ 10^places, from the right. */
function printDecimal(bytes: Uint8Array, start: number, digits: number, places: number): number {
  const end = start + Math.max(countDigits(digits), places + 1) + (places > 0 ? 1 : 0);
  const point = places > 0 ? end - places - 1 : -1;
  let rest = digits;
  for (let at = end - 1; at >= start; at--) {
    if (at === point) bytes[at--] = POINT;
    const tens = (rest / 10) | 0;
    bytes[at] = ZERO + rest - 10 * tens;
    rest = tens;
  }
  return end;
}

function printBySearch(bytes: Uint8Array, start: number, size: number): number {
  let precision = 1;
  while (Math.fround(Number(size.toPrecision(precision))) !== size) precision++;
  const text = String(Number(size.toPrecision(precision)));
  for (let i = 0; i < text.length; i++) bytes[start + i] = text.charCodeAt(i);
  return start + text.length;
}
