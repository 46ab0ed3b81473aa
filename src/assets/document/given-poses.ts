// From the part `poses` to one motion for each pose.
import { z } from "zod";
import type { Limits } from "../../../schemas/limits.js";
import { type GivenBasis, type GivenPose, givenPoseSchema } from "../../../schemas/poses.js";
import type { RotationMode } from "../../../schemas/values.js";
import { type Issue, type IssueDetails, IssueList } from "../../core/issues/issue-list.js";
import { errorInFile, inFile, Refusal, refuse, refuseIfBroken } from "../../core/issues/refusal.js";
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

/** A node's `matrix_basis`, with its own channels where the pose gives none. */
function basisOf({ baseChannels: { channels, rotationModes } }: Rig, node: number, given: GivenBasis): Mat4 {
  const run = channels.slice(CHANNELS_A_NODE * node, CHANNELS_A_NODE * (node + 1));
  for (const name of CHANNEL_NAMES) if (given[name]) run.set(given[name], CHANNELS[name].offset);
  return channelsToBasis(createMatrix(), run, 0, modeOf(given, rotationModes[node]));
}

function compilePoses(poses: readonly GivenPose[], rig: Rig, issues: IssueList): Action[] {
  const objectsByName = new Map(rig.objects.map(({ name }, object) => [name, object]));
  return poses.map(({ bones = [], objects = [] }, index) => {
    const pointer = `/${PART}/${index}`;
    const bases = new Map<number, Mat4>();
    const unkeyed = new Map<number, number>();
    const setBasis = (node: number, given: GivenBasis, place: IssueDetails): void => {
      if (bases.has(node)) refuse("DUPLICATE_NAME", "A pose gives one bone or object twice.", place);
      if (given.matrix_basis) bases.set(node, fromRows(given.matrix_basis));
      if (given.matrix_basis || !hasChannels(given)) return;
      checkRotations(given, issues, place);
      bases.set(node, basisOf(rig, node, given));
    };
    for (const [position, given] of bones.entries()) {
      const place = { pointer: `${pointer}/bones/${position}` };
      const reference = given.id ?? given.name ?? refuse("INVALID_FIELD", "A posed bone needs a name or an id.", place);
      const bone = rig.skeleton.lookup.resolve(reference, issues, "UNKNOWN_REFERENCE", "A posed bone", place);
      if (bone !== NONE) setBasis(bone, given, place);
    }
    for (const [position, given] of objects.entries()) {
      const place = { pointer: `${pointer}/objects/${position}` };
      const object = named(objectsByName, given.name, "object", place);
      setBasis(objectNode(rig.skeleton, object), given, place);
      const slots = new Map(meshAt(rig, object)?.shapeKeys.map(({ name, slot }) => [name, slot]));
      for (const [name, value] of Object.entries(given.shape_keys ?? {}))
        unkeyed.set(named(slots, name, "shape key", place), value);
    }
    return { ...NO_CURVES, name: `pose ${index}`, pointer, unkeyed, bases };
  });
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

function named(known: ReadonlyMap<string, number>, name: string, kind: string, place: IssueDetails): number {
  const message = (): string =>
    `A pose has the ${kind} ${quote(name)}, and there is none.${suggestion(name, known.keys())}`;
  return known.get(name) ?? refuse("UNKNOWN_REFERENCE", message(), place);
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
    const motions = compilePoses(readPoses(written, loaded, issues, limits), loaded.rig, issues);
    const found = issues.toArray();
    // A pose without one of its bones would be a wrong answer.
    if (found[0]?.severity === "error") throw new Refusal(found);
    loaded.issues.addAll(found.map((issue) => inFile(locate(issue), name)));
    return motions;
  } catch (error) {
    throw errorInFile(error instanceof Refusal ? new Refusal(error.issues.map(locate)) : error, name);
  }
}
