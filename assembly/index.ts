// The SIMD twins of src/skin/kernels.ts, which has the layouts and the formulas.
// Each stores a point as four numbers, so it writes one number past the end of its output.
export { linear } from "./linear";
export { volume } from "./volume";
export { volumeApart } from "./volume-apart";
