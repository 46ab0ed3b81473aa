import type { Format } from "../format.js";
import { isFbx } from "./container/signature.js";

export const FBX: Format = {
  name: "fbx",
  label: "FBX",
  extensions: ["fbx"],
  detect: (file) => isFbx(file.bytes),
  read: async (request) => (await import("./read/read-fbx.js")).readFbx(request),
  joinsFiles: false,
  statesUnit: true,
  appliesUnitScale: true,
  keepsMeshesApart: true,
  mayOmitFaces: false,
  ignoresCase: false,
  playsRawWeights: false,
  flipsMirroredFaces: true,
  // A node's own transform is the pose at the time of export. Only a skin's clusters hold the bind pose.
  hasRestWithoutMesh: false,
};
