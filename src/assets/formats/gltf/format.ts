import type { IssueList } from "../../../core/issues/issue-list.js";
import { quoteAll } from "../../../core/issues/wording.js";
import type { Rig } from "../../../core/model/rig.js";
import type { BakedMesh, BakedScene } from "../../bake/scene.js";
import { isRecord } from "../../document/read/reading.js";
import type { Format, Writer } from "../format.js";
import { isGlb, outsidePaths, splitGltf } from "./container.js";
import { writeGlb } from "./write/write-glb.js";

const OMITTED = { textures: "textures", uv_maps: "UV maps after the first", colors: "vertex colours" } as const;

/** What the source has and a GLB made from a rig document lacks. */
function reportGlbOmissions(_: Rig, scene: BakedScene, issues: IssueList): void {
  const meshes = scene.meshes.filter(({ positions }) => positions.length > 0);
  const lostBy = ({ materials, omitted = [] }: BakedMesh): string[] => [
    ...(materials?.some(Boolean) ? ["material settings"] : []),
    ...omitted.map((what) => OMITTED[what]),
  ];
  const plain = meshes.filter((mesh) => lostBy(mesh).length > 0);
  if (plain.length > 0) {
    const names = plain.map(({ name }) => name);
    const lost = new Intl.ListFormat("en-GB").format(new Set(plain.flatMap(lostBy)));
    const message = `The export lacks the ${lost} of ${quoteAll(names, 3)}. To keep them, give \`export\` the .blend file.`;
    issues.add("MATERIALS_DROPPED", message, { mesh: names[0], scope: names });
  }
}

const isGltfJson = (json: unknown): boolean =>
  isRecord(json) && !("armature" in json || "bones" in json) && ("asset" in json || "nodes" in json);

export const GLB_WRITER: Writer = {
  extension: "glb",
  mediaType: "model/gltf-binary",
  coordinates: { axes: "gltf", meters_per_unit: 1 },
  isRigid: false,
  reportOmissions: reportGlbOmissions,
  write: (scene, _clip, _issues, limits) => writeGlb(scene, limits),
};

export const GLTF: Format = {
  name: "gltf",
  label: "glTF",
  extensions: ["glb", "gltf", "vrm"],
  detect: (file) => isGlb(file.bytes) || (file.isJson && isGltfJson(file.value())),
  read: async (request) => (await import("./read/read-gltf.js")).readGltf(request),
  companionPaths: (file, withImages) => {
    const { json } = splitGltf(file);
    return [...outsidePaths(json, "buffers"), ...(withImages ? outsidePaths(json, "images") : [])];
  },
  joinsFiles: false,
  statesUnit: true,
  appliesUnitScale: false,
  keepsMeshesApart: true,
  mayOmitFaces: false,
  ignoresCase: false,
  playsRawWeights: true,
  flipsMirroredFaces: true,
  hasRestWithoutMesh: true,
};
