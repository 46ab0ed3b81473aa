// The order of a frame's steps, from what each needs. The nodes are the bones, then the objects, then the chain solvers.
import { listAt } from "../../core/math/lists.js";
import { ARMATURE, objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { BoundConstraint, ChainSolver, Read, Schedule, Step } from "../../core/model/steps.js";
import type { BareRig } from "../constraints/site.js";
import { componentsInOrder } from "./components.js";

/** A bone's pose is written by its own node, and then again by each solver that moves it. */
class Dependencies {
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
      for (const bone of new Set([...bones, ...goals.map((goal) => goal.bone)]))
        listAt(this.#chains, bone).push(solver);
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

/** Sorts a frame's work. `cycles` lists the bones of each set of steps that wait for each other. */
export function scheduleSteps(
  rig: BareRig,
  stacks: readonly (readonly BoundConstraint[])[],
  chains: readonly ChainSolver[],
): { schedule: Schedule; cycles: number[][] } {
  // Chains that overlap are solved from the outermost root inwards.
  const solvers = chains.toSorted((a, b) => a.bones[0] - b.bones[0]);
  const dependencies = new Dependencies(rig, solvers);
  const { count } = rig.skeleton;
  const stepOf = (node: number): Step => {
    const solver = node - dependencies.firstSolver;
    if (solver >= 0) return { kind: "chain", solver: solvers[solver], solvedBefore: dependencies.solvedBefore(solver) };
    return node < count ? { kind: "bone", bone: node } : { kind: "object", object: node - count };
  };

  // No order suits a cycle, but parents can still come before their children, and a solver after its bones.
  const lastBones = solvers.map(({ bones }) => bones.reduce((a, b) => Math.max(a, b)));
  const rankOf = (node: number): number =>
    node < dependencies.firstSolver ? node : lastBones[node - dependencies.firstSolver] + 0.5;

  const needs = dependencies.needs(stacks);
  const components = componentsInOrder(needs);
  const knots = components.filter((nodes) => nodes.length > 1 || needs[nodes[0]].includes(nodes[0]));
  for (const knot of knots) knot.sort((a, b) => rankOf(a) - rankOf(b));
  const nodes = components.flat();
  const positions = new Int32Array(nodes.length);
  for (const [position, node] of nodes.entries()) positions[node] = position;
  const needsByPosition = nodes.map((node) => needs[node].map((need) => positions[need]));
  return {
    schedule: { steps: nodes.map(stepOf), needs: needsByPosition, stacks, hasCycle: knots.length > 0 },
    cycles: knots.map((knot) => [...new Set(knot.map(stepOf).flatMap(bonesOf))]),
  };
}

/** The steps that the objects and these bones depend on. A bone comes with every step that writes it. */
export function stepsFor({ steps, needs, hasCycle }: Schedule, bones: Iterable<number>): readonly Step[] {
  if (hasCycle) return steps;
  const writers: number[][] = [];
  const wanted = new Set<number>();
  for (const [position, step] of steps.entries()) {
    if (step.kind === "object") wanted.add(position);
    for (const bone of bonesOf(step)) {
      writers[bone] ??= [];
      writers[bone].push(position);
    }
  }
  for (const bone of bones) for (const writer of writers[bone]) wanted.add(writer);
  // The loop also visits what it adds.
  for (const position of wanted) {
    const step = steps[position];
    for (const need of needs[position]) wanted.add(need);
    if (step.kind === "bone") for (const writer of writers[step.bone]) wanted.add(writer);
  }
  return steps.filter((_, position) => wanted.has(position));
}

function bonesOf(step: Step): readonly number[] {
  if (step.kind === "object") return [];
  return step.kind === "bone" ? [step.bone] : step.solver.bones;
}
