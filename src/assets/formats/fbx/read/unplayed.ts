// What can move or hide an FBX's nodes apart from their transforms' curves.
import { quote } from "../../../../core/issues/wording.js";
import { createMatrix, product } from "../../../../core/math/matrix.js";
import { compose } from "../../../../core/math/transform.js";
import { NONE } from "../../../../core/model/skeleton.js";
import type { Hidden } from "../../imported.js";
import type { Scene } from "./clips.js";
import type { FbxContext } from "./context.js";
import type { FbxMesh } from "./meshes.js";
import type { FbxObject } from "./objects.js";
import type { Stack } from "./stack.js";
import { type NodeSignals, PROPERTIES } from "./transform.js";

/** The models whose transforms decide where some vertex or joint is. */
function characterModels({ hierarchy, meshes }: Scene, joints: ReadonlySet<FbxObject>): Set<FbxObject> {
  const models = new Set([...joints, ...meshes.map(({ model }) => model)]);
  for (const model of models) models.add(hierarchy.parents.get(model) ?? model);
  return models;
}

/** A constraint counts as baked if every stack has curves on all that it moves. Engines play only those curves. */
function reportConstraint(
  constraint: FbxObject,
  character: Set<FbxObject>,
  stacks: readonly Stack[],
  context: FbxContext,
): void {
  if (!constraint.number("Active", 1) || !constraint.number("Weight", 100)) return;
  const moved = constraint.sources.filter(
    ({ object, into }) => /^(constrained|first joint)/i.test(into ?? "") && character.has(object),
  );
  context.work.spend(moved.length * stacks.length);
  const hasCurves = (stack: Stack, model: FbxObject): boolean =>
    [...(stack.keyed.get(model) ?? [])].some(
      ([property, layers]) =>
        property.startsWith("Lcl ") && layers.some(({ curveNode }) => curveNode.sources.length > 0),
    );
  const unbaked = moved.find(({ object }) => stacks.length === 0 || !stacks.every((stack) => hasCurves(stack, object)));
  if (unbaked) {
    const object = unbaked.object.name;
    const message = `The constraint ${quote(constraint.name)} on ${quote(object)} is not played. Bake it into keys before exporting.`;
    context.issues.add("NOT_PLAYED", message, { object });
  } else {
    const message = "The file's constraints were left out. They are baked, or move no joint or mesh.";
    context.issues.add("DATA_DROPPED", message, { severity: "info" });
  }
}

/** Whether a property's value or one of its keys lies beyond a limit that is switched on. */
function passesLimit(model: FbxObject, stacks: readonly Stack[], { work }: FbxContext): boolean {
  for (const [property, byDefault] of PROPERTIES) {
    const part = property.slice("Lcl ".length);
    if (!model.number(`${part}Active`, 0)) continue;
    const [least, most] = [-1, 1].map((sign) => {
      const limit = part + (sign < 0 ? "Min" : "Max");
      return model
        .vector(limit, byDefault)
        .map((bound, axis) => (model.number(limit + "XYZ"[axis], 0) ? bound : sign * Infinity));
    });
    if (![...least, ...most].some(Number.isFinite)) continue;
    work.spend(100 * stacks.length);
    for (const stack of stacks) {
      const { at, curves } = stack.signal(model, property, byDefault);
      const isBeyond = (time: number): boolean =>
        at(time).some((value, axis) => value < least[axis] - 1e-3 || value > most[axis] + 1e-3);
      if (curves.length === 0 ? isBeyond(0) : curves.some(({ seconds }) => seconds.some(isBeyond))) return true;
    }
  }
  return false;
}

/** Whether a mesh's node is ever away from where its skin was bound. */
function leavesBindPlace(
  { model, skin }: FbxMesh,
  stacks: readonly Stack[],
  scene: Scene,
  { work }: FbxContext,
): boolean {
  const { hierarchy, still, stillNodes } = scene;
  const chain: number[] = [];
  for (let node = hierarchy.nodeOf.get(model) ?? NONE; node !== NONE; node = hierarchy.nodes[node].parent)
    chain.unshift(node);
  const moving = stacks.filter((stack) => chain.some((node) => stack.touches(hierarchy.nodes[node].model)));
  return (skin?.boundAt.length ? [still, ...moving] : []).some((stack) => {
    const own = stack === still ? stillNodes : hierarchy.signalsIn(stack);
    const signals = chain.map((node) => own.get(node) ?? (stillNodes.get(node) as NodeSignals));
    const curves = signals.flatMap(({ location, rotation, scale }) =>
      [location, rotation, scale].flatMap((each) => each.curves),
    );
    const times = new Set([0, ...curves.flatMap(({ seconds }) => [...seconds])]);
    work.spend(hierarchy.nodes.length + times.size * chain.length);
    return [...times].some((time) => {
      const toWorld = product(
        ...signals.map(({ location, rotation, scale }) =>
          compose(createMatrix(), { location: location.at(time), rotation: rotation.at(time), scale: scale.at(time) }),
        ),
      );
      return !skin?.boundAt.some((bound) =>
        toWorld.every((value, at) => Math.abs(value - bound[at]) < 1e-3 * (1 + Math.abs(value))),
      );
    });
  });
}

export function reportUnplayed(
  stacks: readonly Stack[],
  joints: Set<FbxObject>,
  scene: Scene,
  context: FbxContext,
): void {
  const character = characterModels(scene, joints);
  for (const constraint of context.objects.ofKind("Constraint"))
    reportConstraint(constraint, character, stacks, context);
  // In Blender's and Max's files only the joints place a skin. Maya also moves it with its node, and engines do not.
  for (const mesh of context.header.isFromBlender || context.header.isFromMax ? [] : scene.meshes) {
    if (!leavesBindPlace(mesh, stacks, scene, context)) continue;
    const { name } = mesh.model;
    const message = `${quote(name)} was moved after its skin was bound, which programs play in different ways. Only its joints place it here.`;
    context.issues.add("NOT_PLAYED", message, {
      mesh: name,
      fix: "Put the mesh back where it was bound, or bind it again.",
    });
  }
  for (const model of character) {
    const keyed = model.sources.flatMap(({ object, into = "" }) => (object.sources.length > 0 ? into : []));
    const unplayed = [
      model.sources.some(({ into }) => into === "LookAtProperty") && "a target to look at",
      keyed.includes("Lcl Rotation") && model.number("QuaternionInterpolate", 0) !== 0 && "quaternion interpolation",
      keyed.some((property) => /^(Geometric|RotationOrder)/.test(property)) &&
        "keys on its geometric transform or rotation order",
      passesLimit(model, [scene.still, ...stacks], context) && "a limit that its transform passes",
    ];
    for (const what of unplayed.filter(Boolean)) {
      context.issues.add("NOT_PLAYED", `${quote(model.name)} has ${what}, which is not played.`, {
        object: model.name,
      });
    }
  }
}

/** The models that a stack hides at any time, themselves or through a parent. */
function invisibleIn(stack: Stack, { hierarchy }: Scene, { work }: FbxContext): Set<FbxObject | undefined> {
  work.spend(hierarchy.parents.size);
  const invisible = new Set<FbxObject | undefined>();
  for (const [model, parent] of hierarchy.parents) {
    const signal =
      !stack.object || stack.keyed.get(model)?.has("Visibility") ? stack.signal(model, "Visibility", [1]) : undefined;
    const isOff = signal && (signal.curves.length > 0 ? signal.curves[0].values.includes(0) : signal.at(0)[0] === 0);
    if (isOff || (invisible.has(parent) && model.number("Visibility Inheritance", 1))) invisible.add(model);
  }
  return invisible;
}

/** `meshNames` and `clips` have the document's names. */
export function hiddenOf(
  meshNames: ReadonlyMap<FbxObject, string>,
  clips: ReadonlyMap<string, Stack>,
  scene: Scene,
  context: FbxContext,
): Hidden[] {
  const inScene = new Set<FbxObject | undefined>(context.objects.roots);
  for (const [model, parent] of scene.hierarchy.parents) if (inScene.has(parent)) inScene.add(model);
  const meshesWhere = (isHidden: (model: FbxObject) => boolean, how: Pick<Hidden, "reason" | "clip">): Hidden[] =>
    [...meshNames].flatMap(([model, name]) => (isHidden(model) ? { kind: "mesh", name, ...how } : []));
  const atFirst = invisibleIn(scene.still, scene, context);
  return [
    ...meshesWhere((model) => !inScene.has(model), { reason: "outside-scene" }),
    ...meshesWhere((model) => inScene.has(model) && atFirst.has(model), { reason: "invisible" }),
    ...[...clips].flatMap(([clip, stack]) => {
      const invisible = invisibleIn(stack, scene, context);
      context.bytes.spend(64 * invisible.size);
      return meshesWhere((model) => invisible.has(model) && !atFirst.has(model), { reason: "invisible", clip });
    }),
  ];
}
