import { readDocument } from "../../document/read/read-document.js";
import type { Format } from "../format.js";

/** A rig document with clips can stand for an export. */
export const RIG: Format = {
  name: "rig",
  label: "a rig document",
  extensions: ["json", "cbor"],
  detect: (file) => file.isJson,
  async read({ files, issues, limits }) {
    const { document } = readDocument(files[0].value(), issues, limits);
    return {
      document,
      boneNames: new Map(document.armature.bones.map(({ name }) => [name, name])),
      meshNames: new Map(document.meshes?.map(({ name }) => [name, [name]])),
    };
  },
  joinsFiles: false,
  statesUnit: true,
  appliesUnitScale: false,
  keepsMeshesApart: true,
  mayOmitFaces: true,
  ignoresCase: false,
  playsRawWeights: false,
  flipsMirroredFaces: true,
  hasRestWithoutMesh: true,
};
