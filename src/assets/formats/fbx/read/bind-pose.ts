import type { Mat4 } from "../../../../core/math/matrix.js";
import { Fields } from "../container/record.js";
import type { FbxObject, FbxObjects } from "./objects.js";

/** Each node's world matrix at the time of binding. Where several poses have a node, the first counts. */
export type BindPose = ReadonlyMap<FbxObject | undefined, Mat4>;

export function bindPoseOf({ ofKind, byId }: FbxObjects): BindPose {
  const matrices = new Map<FbxObject | undefined, Mat4>();
  for (const pose of ofKind("Pose").filter(({ subtype }) => subtype === "BindPose")) {
    for (const entry of pose.fields.named("PoseNode").map((record) => new Fields(record))) {
      const [node, matrix] = [byId.get(entry.value("Node")), pose.finiteNumbers(entry, "Matrix", 16)];
      if (node && matrix.length === 16 && !matrices.has(node)) matrices.set(node, Float64Array.from(matrix));
    }
  }
  return matrices;
}
