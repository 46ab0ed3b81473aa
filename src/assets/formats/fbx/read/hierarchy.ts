// FBX's nodes as a plain hierarchy, in which a child's matrix is always its parent's times its own.
//
// FBX has two more ways to inherit scale. Under both, a child is turned and scaled in its parent's unscaled space, and
// only its position follows the parent's scale. So such a parent is split in two: a helper with its translation and
// rotation, and below that the node itself with its scale. Those children hang from the helper.
import { refuse } from "../../../../core/issues/refusal.js";
import { quote } from "../../../../core/issues/wording.js";
import { createQuaternion } from "../../../../core/math/matrix.js";
import { NONE } from "../../../../core/model/skeleton.js";
import type { FbxContext } from "./context.js";
import type { FbxObject } from "./objects.js";
import { constant, type Signal, scaledBy } from "./signal.js";
import type { Stack } from "./stack.js";
import { type NodeSignals, ONES, scaleOf, signalsOf, ZEROS } from "./transform.js";

/** By `InheritType`, which FBX calls RrSs, RSrs and Rrs. The last is Maya's Segment Scale Compensate. */
const [ALONG_OWN_AXES, PLAIN, WITHOUT_PARENTS_OWN] = [0, 1, 2];

/** Each such node in a row is a level of recursion. */
const LONGEST_CHAIN = 1000;

export interface PlainNode {
  readonly model: FbxObject;
  readonly isHelper: boolean;
  /** An index into the plain nodes, or NONE. */
  readonly parent: number;
}

function parentOf(model: FbxObject): FbxObject | undefined {
  const parents = model.destinations.filter(({ object, into }) => object.kind === "Model" && into === undefined);
  if (parents.some(({ object }) => object !== parents[0].object)) model.invalid("it has more than one parent");
  return parents[0]?.object;
}

/** Whether a scale is the same along all axes, and whether it is 1, at and between its keys. */
function surveyScale(scale: Signal, survey: { isEven: boolean; isOne: boolean }): void {
  const look = (seconds: number): void => {
    const [x, y, z] = scale.at(seconds);
    survey.isEven &&= Math.abs(x - y) + Math.abs(x - z) <= 1e-6 * Math.abs(x);
    survey.isOne &&= survey.isEven && Math.abs(x - 1) <= 1e-6;
  };
  look(0);
  for (const { seconds } of scale.curves) {
    for (let key = 0; key < seconds.length && survey.isEven; key++) {
      look(seconds[key]);
      if (key > 0) look((seconds[key - 1] + seconds[key]) / 2);
    }
  }
}

export class Hierarchy {
  /** Parents come first. */
  readonly nodes: PlainNode[] = [];
  /** The plain node that has each model's matrix. */
  readonly nodeOf = new Map<FbxObject, number>();
  readonly parents = new Map<FbxObject, FbxObject | undefined>();
  /** Only of the models for which it makes a difference. */
  readonly #inheritTypes = new Map<FbxObject, number>();
  /** The models that are split in two. */
  readonly #split = new Set<FbxObject>();

  /** `stacks` holds all the ways in which the file can be played, its own pose among them. */
  constructor(models: readonly FbxObject[], stacks: readonly Stack[], context: FbxContext) {
    const parents = new Map(models.map((model) => [model, parentOf(model)]));
    for (const model of models) if (!parents.get(model)) this.parents.set(model, undefined);
    const children = new Map(models.map((model): [FbxObject | undefined, FbxObject[]] => [model, []]));
    for (const [model, parent] of parents) children.get(parent)?.push(model);
    for (const [model] of this.parents) for (const child of children.get(model) ?? []) this.parents.set(child, model);
    const lost = models.find((model) => !this.parents.has(model));
    if (lost) refuse("PARENT_CYCLE", `The parents of the FBX's node ${quote(lost.name)} form a cycle.`);

    this.#findInheritTypes(stacks, context);
    for (const [model, parentModel] of this.parents) {
      // A helper comes just before its model's own node.
      let parent = parentModel
        ? (this.nodeOf.get(parentModel) as number) - Number(this.#inheritTypes.has(model))
        : NONE;
      if (this.#split.has(model)) parent = this.nodes.push({ model, isHelper: true, parent }) - 1;
      this.nodeOf.set(model, this.nodes.push({ model, isHelper: false, parent }) - 1);
    }
  }

  /** Most nodes can inherit plainly whatever their type says, since their parent's scale is 1, or at least even. */
  #findInheritTypes(stacks: readonly Stack[], { work }: FbxContext): void {
    // The models that take a scale from above along their own axes.
    const inheritsUneven = new Set<FbxObject>();
    const chains = new Map<FbxObject, number>();
    const surveys = new Map<FbxObject, { isEven: boolean; isOne: boolean }>();
    for (const [model, parent] of this.parents) {
      const type = model.number("InheritType", PLAIN);
      if (!parent || (type !== ALONG_OWN_AXES && type !== WITHOUT_PARENTS_OWN)) continue;
      const survey = surveys.get(parent) ?? { isEven: true, isOne: true };
      if (!surveys.has(parent)) {
        work.spend(stacks.length);
        for (const stack of stacks)
          if (!stack.object || stack.touches(parent)) surveyScale(scaleOf(parent, stack), survey);
        surveys.set(parent, survey);
      }
      const isPlain = type === ALONG_OWN_AXES ? survey.isEven : survey.isOne;
      if (isPlain && !inheritsUneven.has(parent)) continue;
      this.#inheritTypes.set(model, type);
      this.#split.add(parent);
      if (type === ALONG_OWN_AXES || inheritsUneven.has(parent)) inheritsUneven.add(model);
      chains.set(model, 1 + (chains.get(parent) ?? 0));
      if (chains.get(model) === LONGEST_CHAIN) {
        refuse("LIMIT_EXCEEDED", `The FBX has ${LONGEST_CHAIN} nodes in a row that do not inherit scale plainly.`);
      }
    }
  }

  /** The transforms of the plain nodes that a stack may move, or of all of them for the file's own pose. */
  signalsIn(stack: Stack): Map<number, NodeSignals> {
    const signals = new Map<number, NodeSignals>();
    // The scale that a split model has after its rotation, and the part of that which came from above.
    const scales = new Map<FbxObject | undefined, { whole: Signal; inherited: Signal }>();
    for (const [model, parent] of this.parents) {
      const type = this.#inheritTypes.get(model);
      const isSplit = this.#split.has(model);
      if (stack.object && !stack.touches(model) && type === undefined && !isSplit) continue;
      let { location, rotation, scale } = signalsOf(model, stack);
      let inherited = constant(ONES);
      const above = type === undefined ? undefined : scales.get(parent);
      if (above) {
        inherited = type === ALONG_OWN_AXES ? above.whole : above.inherited;
        location = scaledBy(location, above.whole);
        scale = scaledBy(scale, inherited);
      }
      const node = this.nodeOf.get(model) as number;
      if (isSplit) {
        scales.set(model, { whole: scale, inherited });
        signals.set(node - 1, { location, rotation, scale: constant(ONES) });
        signals.set(node, { location: constant(ZEROS), rotation: constant(createQuaternion()), scale });
      } else signals.set(node, { location, rotation, scale });
    }
    return signals;
  }
}
