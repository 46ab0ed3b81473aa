import { isRecord } from "../../document/read/reading.js";
import type { Format, Writer } from "../format.js";
import { isGlb, outsidePaths, splitGltf } from "./read/container.js";
import { reportGlbOmissions } from "./write/omissions.js";
import { writeGlb } from "./write/write-glb.js";

const isGltfJson = (json: unknown): boolean =>
  isRecord(json) && !("armature" in json || "bones" in json) && ("asset" in json || "nodes" in json);

export const GLB_WRITER: Writer = {
  extension: "glb",
  mediaType: "model/gltf-binary",
  coordinates: { axes: "gltf", meters_per_unit: 1 },
  holdsScale: true,
  holdsKeyTimes: true,
  holdsMorphs: true,
  holdsAllClips: true,
  reportOmissions: reportGlbOmissions,
  write: (scene, _clip, _issues, limits) => writeGlb(scene, limits),
};

export const GLTF: Format = {
  name: "gltf",
  label: "glTF",
  extensions: ["glb", "gltf", "vrm"],
  detect: (file) => isGlb(file.bytes) || (file.isJson && isGltfJson(file.value())),
  async read({ files, companions, fps = 24, isExact, issues, limits }) {
    const { readGltf } = await import("./read/read-gltf.js");
    return readGltf({ ...splitGltf(files[0]), siblings: companions }, { fps, isExact, issues, limits });
  },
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
