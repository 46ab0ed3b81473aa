// Rigs for the viewer's tests, whose differences can be worked by hand.
import { boneAt, lineCurve, rigOf, translation } from "./rigs.js";

/** One bone that slides a unit along X on each frame, from 0 to `last`, and carries a triangle. */
export function slider({ bone = "Slider", mesh = "Flag", action = "Slide", last = 10 } = {}) {
  const path = `pose.bones[${JSON.stringify(bone)}].location`;
  const keys = [0, last].map((frame) => [frame, frame]);
  return rigOf([boneAt(bone, 0)], {
    meshes: [
      {
        name: mesh,
        positions: [0, 0, 0, 1, 0, 0, 0, 0, 1],
        triangles: [0, 1, 2],
        weights: [0, 1, 2].map(() => [[0, 1]]),
      },
    ],
    actions: [{ name: action, fcurves: [lineCurve(path, 0, keys)] }],
  });
}

/** The slider, with an expected pose at frame 4 whose bone is 0.25 off, and one at 7 whose last vertex is 0.5 off. */
export function faultySlider(names: Parameters<typeof slider>[0] = {}) {
  const rig = slider(names);
  const [bone, mesh, action] = [rig.armature.bones[0].name, rig.meshes[0].name, rig.actions[0].name];
  const expected = [
    { action, frame: 4, bones: [{ name: bone, matrix: translation(4, 0, 0.25) }] },
    { action, frame: 7, meshes: [{ name: mesh, positions: [7, 0, 0, 8, 0, 0, 7, 0, 1.5] }] },
  ];
  return { ...rig, expected };
}

export const HOSTILE_NAMES = {
  bone: "</script><script>alert(1)</script>",
  mesh: "<img src=x onerror=alert(2)>",
  action: "<!--a\u2028b $& __proto__",
};
