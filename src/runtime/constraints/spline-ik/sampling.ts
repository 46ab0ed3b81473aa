/** A spline as Blender cuts it into straight pieces. Each sample is a fixed mix of the control points. */
export class Sampling {
  /** Sample `s` has the terms from `offsets[s]` up to `offsets[s + 1]`. */
  readonly offsets = [0];
  readonly controls: number[] = [];
  readonly weights: number[] = [];
  readonly radii: number[] = [];

  add(controls: readonly number[], weights: readonly number[], radius: number): void {
    for (const [term, control] of controls.entries()) {
      this.controls.push(control);
      this.weights.push(weights[term]);
    }
    this.offsets.push(this.controls.length);
    this.radii.push(radius);
  }
}

export const weightedSum = (weights: readonly number[], values: readonly number[]): number =>
  weights.reduce((sum, weight, term) => sum + weight * values[term], 0);
