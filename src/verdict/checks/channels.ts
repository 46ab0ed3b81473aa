// Channels that Blender ignores, and that an exporter may not.

import type { IssueList } from "../../core/issues/issue-list.js";
import { quote, quoteAll } from "../../core/issues/wording.js";
import {
  CHANNEL_NAMES,
  CHANNELS,
  CHANNELS_A_NODE,
  type ChannelName,
  nodeOfSlot,
  rotationChannel,
  slotOf,
} from "../../core/model/channels.js";
import type { Action, Curve } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { bonePointer } from "../../core/model/skeleton.js";
import { keyValue } from "../../runtime/animation/curve.js";

/** The name of the channel at each place in a node's run. */
const NAMES = CHANNEL_NAMES.flatMap((name) => Array.from({ length: CHANNELS[name].size }, () => name));

interface NodeCurve {
  readonly node: number;
  readonly channel: ChannelName;
  readonly curve: Curve;
}

/** An action's curves on the transforms of bones and objects. */
export function nodeCurves({ baseChannels }: Rig, { curves, slots }: Action): NodeCurve[] {
  return curves
    .map((curve, i) => ({ node: nodeOfSlot(slots[i]), channel: NAMES[slots[i] % CHANNELS_A_NODE], curve }))
    .filter(({ node }) => node < baseChannels.rotationModes.length);
}

/** `least` is the largest location that counts as none. */
export function checkConnectedLocations(rig: Rig, actions: readonly Action[], least: number, issues: IssueList): void {
  const { skeleton, baseChannels } = rig;
  const moves = (value: number): boolean => Math.abs(value) > least;
  const report = (found: readonly number[], where: string, pointer: string, action?: string): void => {
    if (found.length === 0) return;
    const bones = [...new Set(found)].map((bone) => skeleton.bones[bone].name);
    const message = `Blender ignores the location of a connected bone, and ${where} gives one to ${quoteAll(bones, 5)}. An exporter may apply it.`;
    issues.add("CONNECTED_LOCATION_IGNORED", message, { pointer, bone: bones[0], bones, action }, bones.join("\n"));
  };
  const posed = [...skeleton.inDocumentOrder].filter(
    (bone) =>
      skeleton.isConnected[bone] &&
      baseChannels.channels.subarray(slotOf(bone, "location"), slotOf(bone, "location") + 3).some(moves),
  );
  report(posed, "the rig's pose", bonePointer(skeleton, posed[0]));
  for (const action of skeleton.isConnected.includes(1) ? actions : []) {
    const keyed = nodeCurves(rig, action)
      .filter(({ node, channel }) => channel === "location" && skeleton.isConnected[node])
      .flatMap(({ node, curve }) => (curve.frames.some((_, key) => moves(keyValue(curve, key))) ? node : []));
    report(keyed, quote(action.name), action.pointer, action.name);
  }
}

export function checkRotationModes(rig: Rig, action: Action, issues: IssueList): void {
  const { skeleton, baseChannels, objects } = rig;
  const idle = nodeCurves(rig, action).filter(
    ({ node, channel }) =>
      channel.startsWith("rotation") && channel !== rotationChannel(baseChannels.rotationModes[node]),
  );
  if (idle.length === 0) return;
  const nodes = [...new Set(idle.map(({ node }) => node))];
  const names = nodes.map((node) => (skeleton.bones[node] ?? objects[node - skeleton.count]).name);
  const [{ node, channel }] = idle;
  const message = `${quote(action.name)} keys rotations that the rotation_mode of ${quoteAll(names, 5)} ignores, such as ${channel} under ${baseChannels.rotationModes[node]}.`;
  const bones = names.filter((_, i) => nodes[i] < skeleton.count);
  issues.add("ROTATION_CURVE_UNUSED", message, { pointer: action.pointer, action: action.name, bones });
}
