// A model with its animations in files of their own. three.js binds their tracks to the model's nodes by name.
import { AnimationMixer, type Mesh, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { expect, it } from "vitest";
import { repair, sample, verify } from "../../src/index.js";
import { distanceApart, yUp } from "../support/exports.js";
import { character, editJson, glbOf, partsOf, ramp, tube, validatorErrors, withVolume } from "../support/repairs.js";
import { threeBones } from "../support/rigs.js";

const rig = character();

/** The model with no clip, then a file for each action: the first with a copy of the mesh, the second without. */
function setOf(source: object) {
  const whole = glbOf(source);
  const withOnly = (clip: number) =>
    editJson(whole, (json) => Object.assign(json, { animations: [json.animations[clip]] }));
  const meshless = editJson(withOnly(1), (json) => {
    for (const holder of [json, ...json.nodes])
      for (const key of ["meshes", "skins", "mesh", "skin"]) delete holder[key];
  });
  return [
    { name: "hero.glb", content: editJson(whole, (json) => delete json.animations) },
    { name: "hero_bend.glb", content: withOnly(0) },
    { name: "twist.glb", content: meshless },
  ];
}

async function errorInThree(source: object, model: Uint8Array, animation: Uint8Array): Promise<number> {
  const load = (bytes: Uint8Array) => new GLTFLoader().parseAsync(bytes.slice().buffer, "");
  const [
    { scene },
    {
      animations: [clip],
    },
  ] = [await load(model), await load(animation)];
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(clip).play();
  const body = scene.getObjectByName("Body") as Mesh;
  let worst = 0;
  for (const { frame = 0, meshes } of sample(source, { action: clip.name, frames: "0..7", outputs: ["positions"] })) {
    mixer.setTime(frame / 24);
    scene.updateMatrixWorld(true);
    const played = Array.from({ length: body.geometry.attributes.position.count }, (_, vertex) =>
      body.localToWorld(body.getVertexPosition(vertex, new Vector3())).toArray(),
    );
    worst = Math.max(worst, distanceApart(played.flat(), yUp([...(meshes[0].positions ?? [])])));
  }
  return worst;
}

const stretched = (inherit_scale: string) => {
  const each = character([tube()], threeBones({}, { inherit_scale }));
  for (const { fcurves } of each.actions) fcurves.push(ramp('pose.bones["Root"].scale', 0, 2, {}, 1));
  return each;
};
const bendy = character([tube()], threeBones({}, { bbone_segments: 4, pose: { bbone_curveinx: 0.3 } }));

it.each([
  ["correctives", withVolume(rig), rig, {}],
  ["joints for a B-Bone", bendy, rig, { segments: true }],
  ["helpers for shear", stretched("NONE"), stretched("FULL"), { flatten: true }],
])("gives every file its part of %s", async (_, source, exported, options) => {
  const { bytes, companions = [], verification } = await repair(source, setOf(exported), options);
  expect(verification.issues.filter(({ severity }) => severity === "error")).toEqual([]);
  expect(companions.map(({ name }) => name)).toEqual(["hero_bend.glb", "twist.glb"]);
  const files = [bytes, ...companions.map((file) => file.bytes)];
  expect((await verify(source, { export: files })).ok).toBe(true);
  for (const file of files) expect(await validatorErrors(file)).toEqual([]);
  for (const file of files.slice(1))
    expect(await errorInThree(source, bytes, file)).toBeLessThan(verification.tolerance);
  expect(await errorInThree(source, files[1], files[1])).toBeLessThan(verification.tolerance);
});

it("changes only the file that has the fault, in whatever order they come, and renames them alike", async () => {
  const [model, bend, twist] = setOf(rig);
  const spoiled = { ...twist, content: editJson(twist.content, (json) => json.animations[0].channels.pop()) };
  const { bytes, companions = [] } = await repair(rig, [spoiled, model, bend], { name: "fixed" });
  expect(companions.map(({ name }) => name)).toEqual(["fixed_bend.glb", "fixed_twist.glb"]);
  expect([bytes, companions[0].bytes]).toEqual([model.content, bend.content]);
  expect(partsOf(companions[1].bytes).json.meshes).toBeUndefined();
  expect(await errorInThree(rig, bytes, companions[1].bytes)).toBeLessThan(1e-4);
});
