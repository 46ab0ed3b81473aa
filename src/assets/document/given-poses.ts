// From the part `poses` to one motion for each pose.
import { z } from "zod";
import type { Limits } from "../../../schemas/limits.js";
import { type GivenBasis, type GivenPose, givenPoseSchema } from "../../../schemas/poses.js";
import type { RotationMode } from "../../../schemas/values.js";
import { errorInFile, inFile } from "../../core/issues/in-file.js";
import { type Issue, type IssueDetails, IssueList } from "../../core/issues/issue-list.js";
import { Refusal, refuse, refuseIfBroken } from "../../core/issues/refusal.js";
import { quote, suggestion } from "../../core/issues/wording.js";
import { createMatrix, fromRows, type Mat4 } from "../../core/math/matrix.js";
import { putWFirst } from "../../core/math/transform.js";
import { channelsToBasis } from "../../core/model/basis.js";
import { CHANNEL_NAMES, CHANNELS, CHANNELS_A_NODE, rotationChannel } from "../../core/model/channels.js";
import type { Action } from "../../core/model/motion.js";
import { meshAt, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { checkRotations, hasChannels, rotationModeOf } from "./compile/channels.js";
import { decode } from "./decode/decode.js";
import type { LoadedRig } from "./load.js";
import type { InputFile } from "./parts.js";
import { settleMatrixOrder } from "./read/matrices.js";
import { Reading } from "./read/reading.js";
import { readerFor } from "./read/schema-reader.js";
import { userPointer } from "./read/user-pointer.js";

const PART = "poses";
const posesSchema = z.array(givenPoseSchema);

/** Matrices and quaternions are written as the rig's are. */
function readPoses(written: unknown, loaded: LoadedRig, issues: IssueList, limits: Limits): GivenPose[] {
  const reading = new Reading(issues, limits);
  const poses = reading.within(PART, readerFor(posesSchema), written) as GivenPose[];
  if (reading.hasMisspelling) throw new Refusal(issues.toArray());
  refuseIfBroken(issues);
  settleMatrixOrder(loaded.matrixOrder, reading);
  refuseIfBroken(issues);
  if (loaded.quaternionOrder === "xyzw") reading.quaternions.forEach(putWFirst);
  return poses;
}

/** A rotation counts in whichever form it is given. Euler angles take the node's own order, if it has one. */
function modeOf(given: GivenBasis, own: RotationMode): RotationMode {
  const implied = rotationModeOf(given) ?? own;
  if (given.rotation_mode) return given[rotationChannel(implied)] ? implied : own;
  return rotationChannel(implied) === rotationChannel(own) ? own : implied;
}

class PoseCompiler {
  readonly #objects: ReadonlyMap<string, number>;

  constructor(
    private readonly rig: Rig,
    private readonly issues: IssueList,
  ) {
    this.#objects = new Map(rig.objects.map(({ name }, object) => [name, object]));
  }

  compile({ bones = [], objects = [] }: GivenPose, index: number): Action {
    const pointer = `/${PART}/${index}`;
    const bases = new Map<number, Mat4>();
    const unkeyed = new Map<number, number>();
    for (const [position, given] of bones.entries()) {
      const place = { pointer: `${pointer}/bones/${position}` };
      const reference = given.id ?? given.name ?? refuse("INVALID_FIELD", "A posed bone needs a name or an id.", place);
      const bone = this.rig.skeleton.lookup.resolve(reference, this.issues, "UNKNOWN_REFERENCE", "A posed bone", place);
      if (bone !== NONE) this.#setBasis(bases, bone, given, place);
    }
    for (const [position, given] of objects.entries()) {
      const place = { pointer: `${pointer}/objects/${position}` };
      const object = this.#objects.get(given.name) ?? refuseName("object", given.name, this.#objects.keys(), place);
      this.#setBasis(bases, objectNode(this.rig.skeleton, object), given, place);
      const keys = meshAt(this.rig, object)?.shapeKeys ?? [];
      for (const [name, value] of Object.entries(given.shape_keys ?? {})) {
        const key = keys.find((each) => each.name === name);
        unkeyed.set(
          key?.slot ??
            refuseName(
              "shape key",
              name,
              keys.map((each) => each.name),
              place,
            ),
          value,
        );
      }
    }
    return { ...NO_CURVES, name: `pose ${index}`, pointer, unkeyed, bases };
  }

  #setBasis(bases: Map<number, Mat4>, node: number, given: GivenBasis, place: IssueDetails): void {
    if (bases.has(node)) refuse("DUPLICATE_NAME", "A pose gives one bone or object twice.", place);
    if (given.matrix_basis) bases.set(node, fromRows(given.matrix_basis));
    if (given.matrix_basis || !hasChannels(given)) return;
    checkRotations(given, this.issues, place);
    const { channels, rotationModes } = this.rig.baseChannels;
    const run = channels.slice(CHANNELS_A_NODE * node, CHANNELS_A_NODE * (node + 1));
    for (const name of CHANNEL_NAMES) if (given[name]) run.set(given[name], CHANNELS[name].offset);
    bases.set(node, channelsToBasis(createMatrix(), run, 0, modeOf(given, rotationModes[node])));
  }
}

const NO_CURVES: Omit<Action, "name" | "pointer"> = {
  kind: "action",
  firstFrame: 0,
  lastFrame: 0,
  nodes: new Int32Array(0),
  issues: [],
  curves: [],
  slots: new Int32Array(0),
  settings: [],
};

function refuseName(kind: string, name: string, known: Iterable<string>, place: IssueDetails): never {
  return refuse(
    "UNKNOWN_REFERENCE",
    `A pose has the ${kind} ${quote(name)}, and there is none.${suggestion(name, known)}`,
    place,
  );
}

/** The file holds a list of poses, or one. What is worth reporting goes to the rig's issues. */
export function loadGivenPoses({ name = PART, content }: InputFile, loaded: LoadedRig, limits: Limits): Action[] {
  let written: unknown[] = [];
  const locate = (issue: Issue): Issue =>
    issue.pointer ? { ...issue, pointer: userPointer({ [PART]: written }, issue.pointer) } : issue;
  try {
    written = [decode(content, limits)].flat();
    if (written.length === 0) refuse("INVALID_PARTS", `The part "${PART}" is a list with no pose in it.`);
    if (written.length > limits.frames) {
      refuse("LIMIT_EXCEEDED", `There are ${written.length} poses; the limit is ${limits.frames}.`);
    }
    const issues = new IssueList();
    const compiler = new PoseCompiler(loaded.rig, issues);
    const motions = readPoses(written, loaded, issues, limits).map((pose, index) => compiler.compile(pose, index));
    const found = issues.toArray();
    // A pose without one of its bones would be a wrong answer.
    if (found[0]?.severity === "error") throw new Refusal(found);
    loaded.issues.addAll(found.map((issue) => inFile(locate(issue), name)));
    return motions;
  } catch (error) {
    throw errorInFile(error instanceof Refusal ? new Refusal(error.issues.map(locate)) : error, name);
  }
}
