// Gives B-Bones a joint at each end of each segment, so that linear skinning can bend them.
import { mat4 } from "gl-matrix";
import { counted, quoteAll } from "../../core/issues/wording.js";
import { inverseOf, type MatrixList, product } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE } from "../../core/model/rig.js";
import type { Draft } from "./draft.js";
import { addNode } from "./gltf/nodes.js";
import type { Goals, NodeGoal } from "./goals.js";

/** Each new joint rests on its bone's joint, and so has the same inverse bind. Gives the goals with theirs added. */
export function addSegments(draft: Draft, goals: Goals): Goals {
  const { source } = goals;
  const { nodes } = draft.file.json;
  const grouped = new Set(goals.meshes.flatMap(({ parts }) => parts.flatMap((part) => [...part.source.groupBones])));
  const segments = new Map<number, number[]>();
  const added: NodeGoal[] = [];
  for (const [bone, bendy] of source.bendyBones) {
    const joint = goals.joints.get(bone);
    if (!joint || !grouped.has(bone) || !source.skeleton.deforms[bone]) continue;
    const parent = nodes[joint.node];
    const jointToRest = product(source.skeleton.restToArmature.at[bone], inverseOf(joint.boneToJoint));
    let bent: { moment: Moment; joints: MatrixList } | undefined;
    const ends = Array.from({ length: bendy.segments + 1 }, (_, end) => {
      const node = addNode(nodes, `${parent.name ?? source.skeleton.bones[bone].name}.segment${end}`);
      const place: NodeGoal["place"] = (out, { state, pose }, moment) => {
        if (bent?.moment !== moment) bent = { moment, joints: bendy.bend(source, state, pose) };
        mat4.multiply(out, pose.objectToWorld.at[ARMATURE], pose.boneToArmature.at[bone]);
        for (const next of [bent.joints.at[end], bendy.armatureToRest.at[end], jointToRest])
          mat4.multiply(out, out, next);
        out[15] = 1;
      };
      added.push({ node, place, isSegment: true });
      return node;
    });
    parent.children = [...(parent.children ?? []), ...ends];
    segments.set(bone, ends);
  }
  if (added.length === 0) return goals;
  const names = [...segments.keys()].map((bone) => source.skeleton.bones[bone].name);
  const message = `Added ${counted(added.length, "joint")} for the segments of ${quoteAll(names, 3)}.`;
  draft.record({ kind: "segments", message, nodes: names.slice(0, 100) });
  return { ...goals, segments, nodes: [...goals.nodes, ...added] };
}
