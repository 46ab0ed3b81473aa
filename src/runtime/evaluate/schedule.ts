import type { BoundConstraint, ChainSolver, Schedule, Step } from "../../core/model/steps.js";
import type { BareRig } from "../constraints/site.js";
import { componentsInOrder } from "./components.js";
import { Dependencies } from "./dependencies.js";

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
