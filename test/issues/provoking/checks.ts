import { exportRig, hitboxes, verify } from "../../../src/index.js";
import { blade, strike, withPointers } from "../../support/engines.js";
import { boneAt, rigOf, threeBones } from "../../support/rigs.js";
import { BEND_SMD, REFERENCE_SMD, smdFiles } from "../../support/smd.js";
import { bone, keyed, SHEARED, skinned } from "./rigs.js";

export default {
  UNWEIGHTED_VERTICES: () => verify(skinned({ weights: [{ Root: 1 }, {}] })),
  GROUP_WITHOUT_BONE: () => verify(skinned({ weights: [{ Root: 1 }, { Toe: 1 }] })),
  CONNECTED_LOCATION_IGNORED: () => verify(rigOf(threeBones({}, { use_connect: true, location: [0, 0, 1] }))),
  SINGULAR_POSE: () => verify(bone({ scale: [1, 0, 1] })),
  AIM_UNDEFINED: () =>
    verify(rigOf([boneAt("A", 1), boneAt("B", 1, { constraints: [{ type: "DAMPED_TRACK", subtarget: "A" }] })])),
  ROTATION_FLIP: () => verify(keyed("rotation_euler", [1, 3, 2, -3])),
  ROTATION_CURVE_UNUSED: () => verify(keyed("rotation_euler", [1, 0, 2, 1], { rotation_mode: "QUATERNION" })),
  NO_HITBOXES: () => hitboxes(bone()),
  TOO_MANY_BONES: () => verify(skinned(), { max_bones: 2 }),
  TOO_MANY_INFLUENCES: () => verify(skinned(), { target: "goldsrc" }),
  HITBOXES_MEASURED: () => exportRig(skinned(), { format: "qc" }),
  WEIGHTS_DROPPED: () => verify(skinned({ weights: [{ Root: 1 }, { Mid: 0.99, Tip: 0.01 }] }), { target: "gmod" }),
  LINKS_IGNORED: () => verify(skinned(), { target: "goldsrc", export: smdFiles() }),
  BONE_NAMES_CLASH: () => verify(rigOf([boneAt("Hand", 0), boneAt("hand", 1)]), { target: "gmod" }),
  TRIANGLES_SKIPPED: () => verify(skinned({ triangles: [0, 1, 1], materials: ["皮"] }), { target: "gmod" }),
  COMPILER_REJECTS: () =>
    verify(skinned(), { target: "gmod", export: smdFiles(REFERENCE_SMD, BEND_SMD.replace("time 2", "time 3")) }),
  SCALE_NOT_REPRESENTABLE: () => verify(rigOf(SHEARED), { target: "gmod" }),
  SHEAR_NOT_REPRESENTABLE: () => verify(rigOf(SHEARED), { target: "gltf" }),
  PRESERVE_VOLUME_NOT_REPRESENTABLE: () =>
    verify(skinned({ modifier: { use_deform_preserve_volume: true } }), { target: "gltf" }),
  BBONES_NOT_REPRESENTABLE: () => verify(bone({ bbone_segments: 4 }), { target: "gltf" }),
  ENGINE_UNSUPPORTED: () => verify(strike(), { export: withPointers(exportRig(strike()).bytes), target: "threejs" }),
  ENGINE_DROPS: () => {
    const rig = strike(30, [blade("Hat_noimp")]);
    return verify(rig, { export: exportRig(rig).bytes, target: "godot" });
  },
  ENGINE_RESAMPLES: () => verify(strike(), { export: exportRig(strike()).bytes, target: "godot" }),
  FRAMES_SKIPPED: () => verify(keyed("location", [1, 0, 1e9, 1]), { target: "gltf" }, { limits: { frames: 10 } }),
};
