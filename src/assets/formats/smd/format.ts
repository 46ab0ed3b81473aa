import type { Format, Writer } from "../format.js";
import { looksLikeSmd } from "./read/lines.js";
import { reportSmdOmissions, writeSmd } from "./write/write-smd.js";

/** `smdWriterFor` adds the unit and the names, which depend on the rig. */
export const SMD_WRITER: Writer = {
  extension: "smd",
  mediaType: "text/plain",
  coordinates: { axes: "source" },
  isRigid: true,
  reportOmissions: reportSmdOmissions,
  write: writeSmd,
};

export const SMD: Format = {
  name: "smd",
  label: "SMD",
  extensions: ["smd"],
  detect: (file) => looksLikeSmd(file.bytes),
  read: async (request) => (await import("./read/read-smd.js")).readSmd(request),
  joinsFiles: true,
  statesUnit: false,
  appliesUnitScale: false,
  keepsMeshesApart: false,
  mayOmitFaces: false,
  ignoresCase: true,
  playsRawWeights: false,
  flipsMirroredFaces: false,
  hasRestWithoutMesh: false,
};
