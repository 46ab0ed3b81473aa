/** A whole turn, in radians. */
export const TURN = 2 * Math.PI;

export const toDegrees = (radians: number): number => (radians * 180) / Math.PI;

/** The gap from 1 to the next float32. */
export const FLOAT32_EPSILON = 2 ** -23;

/** Up to 1e22, the last that a float64 holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
