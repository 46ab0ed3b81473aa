import type { CauseDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

const twice: Mistake = {
  skin: (next) => (job) => {
    if (!job.mesh.modifier) return next(job);
    const { positions, normals = job.mesh.normals } = next({ ...job, space: "object" });
    return next({ ...job, mesh: { ...job.mesh, positions, normals, shapeKeys: [] } });
  },
  describe: naming("meshes", "The vertices went through the armature twice."),
};

export const skinnedTwice: CauseDetector = {
  code: "SKINNED_TWICE",
  propose: ({ rig }) => (rig.meshes.length > 0 ? [twice] : []),
};
