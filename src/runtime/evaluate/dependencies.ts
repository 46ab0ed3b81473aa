// What each step of a frame needs. The nodes are the bones, then the objects, then the chain solvers.

import { ARMATURE, objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { BoundConstraint, ChainSolver, Read } from "../../core/model/steps.js";
import type { BareRig } from "../constraints/site.js";

/** A bone's pose is written by its own node, and then again by each solver that moves it. */
export class Dependencies {
  readonly firstSolver: number;
  /** The node that writes each bone last. */
  readonly #lastWriter: number[];
  /** For each solver, the node that wrote each of its bones before it. */
  readonly #inputs: Map<number, number>[];
  /** The solvers that a bone belongs to, as one of their bones or as their goal. */
  readonly #chains = new Map<number, number[]>();

  /** The solvers are in the order that they take turns at a shared bone. */
  constructor(
    private readonly rig: BareRig,
    private readonly solvers: readonly ChainSolver[],
  ) {
    this.firstSolver = objectNode(rig.skeleton, rig.objects.length);
    this.#lastWriter = [...rig.skeleton.bones.keys()];
    this.#inputs = solvers.map(({ bones, goals }, solver) => {
      const inputs = new Map(bones.map((bone) => [bone, this.#lastWriter[bone]]));
      for (const bone of bones) this.#lastWriter[bone] = this.firstSolver + solver;
      for (const bone of new Set([...bones, ...goals.map((goal) => goal.bone)])) {
        const chains = this.#chains.get(bone) ?? [];
        this.#chains.set(bone, chains);
        chains.push(solver);
      }
      return inputs;
    });
  }

  /** Those of a solver's bones that an earlier solver moves. */
  solvedBefore(solver: number): Set<number> {
    return new Set(this.solvers[solver].bones.filter((bone) => this.#inputs[solver].get(bone) !== bone));
  }

  /** For each node, the nodes that must come before it. */
  needs(stacks: readonly (readonly BoundConstraint[])[]): number[][] {
    const { skeleton, objects } = this.rig;
    const armature = { object: ARMATURE, bone: NONE };
    const ofBones = stacks.map((stack, bone) => {
      const reads = skeleton.pins.has(bone) ? [] : stack.flatMap((constraint) => constraint.reads);
      if (stack.length > 0) reads.push(armature);
      if (skeleton.parents[bone] !== NONE) reads.push({ object: ARMATURE, bone: skeleton.parents[bone] });
      return reads.map((read) => this.#writerOf(read, this.#chains.get(bone)));
    });
    const ofObjects = objects.map(({ parent, parentBone }) => {
      if (parent === NONE) return [];
      return [NONE, parentBone].map((bone) => this.#writerOf({ object: parent, bone }));
    });
    const ofSolvers = this.solvers.map(({ bones, goals, reads }, solver) => [
      this.#writerOf({ object: ARMATURE, bone: skeleton.parents[bones[0]] }),
      ...this.#inputs[solver].values(),
      ...[armature, ...goals, ...reads].map((read) => this.#writerOf(read, [solver])),
    ]);
    return [...ofBones, ...ofObjects, ...ofSolvers];
  }

  /** A reader that belongs to a chain sees that chain's bones as they are before it is solved. */
  #writerOf({ object, bone, isFinal }: Read, chains: readonly number[] = []): number {
    if (bone === NONE) return objectNode(this.rig.skeleton, object);
    const last = this.#lastWriter[bone];
    if (isFinal || last === bone) return last;
    for (const solver of chains) {
      const input = this.#inputs[solver].get(bone);
      if (input !== undefined) return input;
    }
    return last;
  }
}
