import type { RigDocument } from "../../../../schemas/document.js";
import { readDocument } from "../../document/read/read-document.js";
import type { Format } from "../format.js";
import type { Imported } from "../imported.js";

export const namesOfDocument = ({ armature, meshes }: RigDocument): Pick<Imported, "boneNames" | "meshNames"> => ({
  boneNames: new Map(armature.bones.map(({ name }) => [name, name])),
  meshNames: new Map(meshes?.map(({ name }) => [name, [name]])),
});

/** A rig document with clips can stand for an export. */
export const RIG: Format = {
  name: "rig",
  label: "a rig document",
  extensions: ["json", "cbor"],
  detect: (file) => file.isJson,
  async read({ files, issues, limits }) {
    const { document } = readDocument(files[0].value(), issues, limits);
    return { document, ...namesOfDocument(document) };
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
