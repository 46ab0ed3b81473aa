import { basis, verify } from "../../../src/index.js";
import {
  bones,
  box,
  clip as boxClip,
  check,
  exported,
  IN_TWO_CLIPS,
  ON_TWO_OWNERS,
  reversed,
  source,
  TRIANGLES,
  tipTrack,
  withKey,
} from "../../support/boxes.js";
import { GLB, RIG } from "../../support/example-character.js";
import { editGlb } from "../../support/gltf-scenes.js";
import { boneAt, lineCurve, rigOf, threeBones, translation } from "../../support/rigs.js";
import { bone, clip, MOVED, ONE_MORE, skinned, still } from "./rigs.js";

const withBox = (more: object) => ({ meshes: [box("Body", 1, more)] });
const keyedAt = (...keys: number[][]) => check({}, { clips: [boxClip("Slide", tipTrack(keys))] });

export default {
  MESH_MISSING: () => check({}, { meshes: [] }),
  UNPAIRED_MESH: () => check({}, { meshes: [box(), box("Cape", 4)] }),
  BONE_MISSING: () => verify(source({}, [...bones(), boneAt("Aim", 3)]), { export: exported() }),
  UNPAIRED_JOINT: () =>
    verify(source(), {
      export: exported(withBox({ weights: Array(8).fill({ Aim: 1, Tip: 1, Root: 1 }) }), [
        ...bones(),
        boneAt("Aim", 3),
      ]),
    }),
  VERTICES_MISSING: () => verify(skinned(ONE_MORE), { export: skinned() }),
  UNPAIRED_VERTICES: () => verify(skinned(), { export: skinned(ONE_MORE) }),
  SHAPE_KEY_MISSING: () => check({ meshes: [withKey(box())] }, {}),
  SHAPE_KEY_MISMATCH: () => check({ meshes: [withKey(box())] }, { meshes: [withKey(box(), "Smile", 1)] }),
  ACTION_MISSING: () => check({}, { clips: [] }),
  UNPAIRED_CLIP: () => check({ actions: [] }, {}),
  UNPAIRED_FILE: () => verify(source(), { export: [exported(), bone()] }),
  CLIP_SPLIT: () => check(ON_TWO_OWNERS, IN_TWO_CLIPS),
  NAMES_DIFFER: () => check({}, { meshes: [box("Skin")] }),
  NOT_CHECKED: () => check({ blender_version: "4.3.2" }, {}),
  NOT_IN_SCENE: () =>
    verify(RIG, { export: editGlb(GLB, (json) => json.scenes[0].nodes.pop()), frame: 0, allow: ["VERTEX_MISMATCH"] }),
  FACES_REVERSED: () => check({}, withBox({ triangles: reversed(TRIANGLES) })),
  NORMAL_MISMATCH: () => check(withBox({ corner_normals: Array(108).fill(1) }), {}),
  MODIFIER_MISMATCH: () =>
    check(
      withBox({ stack: { modifiers: [], final_poses: [{ action: "Slide", frame: 0, positions: Array(24).fill(0) }] } }),
      {},
    ),
  WEIGHT_MISMATCH: () => check({ actions: [] }, { clips: [], ...withBox({ weights: undefined }) }),
  CLIP_SHORTER: () => keyedAt([0, 0], [0.5, 0.5]),
  CLIP_LONGER: () => keyedAt([0, 0], [1, 1], [2, 1]),
  CLIP_SHIFTED: () => keyedAt([1, 0], [2, 1]),
  BETWEEN_FRAMES: () => keyedAt([0, 0], [0.1, 3], [0.25, 0.25], [1, 1]),
  STORAGE_PRECISION: () => verify(bone({ matrix_local: translation(9000, 0, 0) }), { export: bone() }),
  ROUNDING_DECIDES: () =>
    check(
      {
        actions: [
          {
            name: "Slide",
            fcurves: [
              lineCurve('pose.bones["Tip"].rotation_quaternion', 0, [
                [0, -1],
                [4, 1],
              ]),
            ],
          },
        ],
      },
      {},
    ),
  EXPECTED_MISMATCH: () =>
    verify(bone({}, { actions: [still("Go")], expected: [{ ...MOVED.expected[0], frame: 0 }] }), {
      export: bone({}, { clips: [clip("Go")] }),
    }),
  POSE_MISMATCH: () => verify(bone({}, MOVED)),
  OBJECT_MISMATCH: () =>
    verify(bone({}, { expected: [{ objects: [{ name: "Armature", matrix_world: translation(1, 0, 0) }] }] })),
  VERTEX_MISMATCH: () =>
    verify(skinned({}, threeBones(), { expected: [{ meshes: [{ name: "Body", positions: [9, 0, 0, 0, 2, 1] }] }] })),
  NOTHING_COMPARED: () => verify(bone()),
  POSE_UNREACHABLE: () =>
    basis(
      rigOf(threeBones({}, { use_connect: true }), {
        expected: [{ bones: [{ name: "Mid", matrix: translation(5, 1, 0) }] }],
      }),
    ),
};
