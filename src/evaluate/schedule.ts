import type { BareRig } from "../constraints/site.js";
import type { BoundConstraint, ChainSolver, Schedule, Step } from "../model/steps.js";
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
  return {
    schedule: { steps: components.flat().map(stepOf), stacks, hasCycle: knots.length > 0 },
    cycles: knots.map((knot) => [...new Set(knot.map(stepOf).flatMap(bonesOf))]),
  };
}

function bonesOf(step: Step): readonly number[] {
  if (step.kind === "object") return [];
  return step.kind === "bone" ? [step.bone] : step.solver.bones;
}
