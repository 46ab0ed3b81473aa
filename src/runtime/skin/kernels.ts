// What the skinning kernels in assembly/ work on. They know a palette and packed influences, and nothing of armatures.
//
// A palette starts with the matrix that takes a blended dual quaternion's result to the output's space. Then, for
// each deformer with matrix D and rotation q (x, y, z, w; ⊗ is the quaternion product):
//   linear       D, with the output's space folded in
//   volume       the matrix that gives (D v) ⊗ q from v; then q
//   volumeApart  S = G⁻¹ D, where G is the rigid part of D, with translation t; then q; then t ⊗ q
// Both volume methods sum Q = Σ ±w q, each sign agreeing with the sum so far, and give (P ⊗ Q*) / |Q|², where
//   volume       P = Σ ±w (D v) ⊗ q
//   volumeApart  P = Q ⊗ (Σ w S v) + Σ ±w t ⊗ q

export const METHODS = ["linear", "volume", "volumeApart"] as const;
export type Method = (typeof METHODS)[number];

export const PALETTE_STRIDES: Record<Method, number> = { linear: 16, volume: 20, volumeApart: 24 };

export interface PackedInfluences {
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly weights: Float32Array;
}
