import type { Channels, RotationMode } from "../../../../schemas/values.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { createMatrix, createMatrixList, fromRows, type Mat4, type Rows } from "../../../core/math/matrix.js";
import { basisToChannels, channelsToBasis } from "../../../core/model/basis.js";
import { type BaseChannels, CHANNELS_A_NODE, slotOf } from "../../../core/model/channels.js";
import { bonePointer, type Skeleton } from "../../../core/model/skeleton.js";
import { checkRotations, matrixOfChannels, rotationModeOf, writeChannels } from "./channels.js";
import type { CompiledObjects } from "./objects.js";

/** A node's transform as the document gives it: a matrix, or else channels. */
interface Authored {
  readonly matrix: Mat4 | undefined;
  readonly channels: Channels;
  readonly mode: RotationMode;
}

function baseChannelsOf(nodes: readonly Authored[], shapeKeyValues: readonly number[]): BaseChannels {
  const channels = new Float64Array(nodes.length * CHANNELS_A_NODE + shapeKeyValues.length);
  channels.set(shapeKeyValues, nodes.length * CHANNELS_A_NODE);
  const bases = createMatrixList(nodes.length);
  nodes.forEach(({ matrix, channels: given, mode }, node) => {
    writeChannels(channels, node, given);
    if (matrix) {
      bases.at[node].set(matrix);
      basisToChannels(channels, node, mode, matrix);
    } else channelsToBasis(bases.at[node], channels, node, mode);
  });
  return { channels, bases, rotationModes: nodes.map((node) => node.mode) };
}

const turn = createMatrix();
const split = new Float64Array(CHANNELS_A_NODE);

/** Clips key quaternions. The scale stays as authored, since splitting a matrix forgets which axis was mirrored. */
function withQuaternion({ matrix, channels, mode }: Authored): Authored {
  if (matrix || mode === "QUATERNION") return { matrix, channels, mode: "QUATERNION" };
  basisToChannels(split, 0, "QUATERNION", matrixOfChannels({ ...channels, scale: undefined }, mode, turn));
  const [w, x, y, z] = split.subarray(slotOf(0, "rotation_quaternion"));
  const { location, scale } = channels;
  return { matrix, channels: { location, scale, rotation_quaternion: [w, x, y, z] }, mode: "QUATERNION" };
}

/** `keyedModes` has the modes that actions imply, for nodes whose entries neither state nor imply one. */
export function compileBaseChannels(
  skeleton: Skeleton,
  { entries, objects }: CompiledObjects,
  shapeKeyValues: readonly number[],
  keyedModes: ReadonlyMap<number, RotationMode>,
  issues: IssueList,
): { baseChannels: BaseChannels; clipBaseChannels: BaseChannels } {
  const authored = (node: number, rows: Rows | undefined, channels: Channels, place: IssueDetails): Authored => {
    if (!rows) checkRotations(channels, issues, place);
    const mode = rotationModeOf(channels) ?? keyedModes.get(node) ?? "QUATERNION";
    return { matrix: rows && fromRows(rows), channels, mode };
  };
  const bones = skeleton.bones.map((bone, node) =>
    authored(node, bone.matrix_basis, bone, { pointer: bonePointer(skeleton, node), bone: bone.name }),
  );
  const placed = entries.map((entry, index) => {
    const place = { pointer: objects[index].pointer, object: entry.name };
    return authored(skeleton.count + index, entry.matrix_world ?? entry.matrix_basis, entry, place);
  });
  const rests = skeleton.bones.map(({ matrix_local, rest }, bone): Authored => {
    if (matrix_local || !rest || rest.matrix) {
      return { matrix: skeleton.restToParent.at[bone], channels: {}, mode: "QUATERNION" };
    }
    return { matrix: undefined, channels: rest, mode: rotationModeOf(rest) ?? "QUATERNION" };
  });
  return {
    baseChannels: baseChannelsOf([...bones, ...placed], shapeKeyValues),
    clipBaseChannels: baseChannelsOf([...rests, ...placed].map(withQuaternion), shapeKeyValues),
  };
}
