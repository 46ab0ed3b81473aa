import { profileOf } from "../../../../schemas/targets.js";
import type { Format, Writer } from "../format.js";
import { withoutCollisionMesh } from "./model-files.js";
import { looksLikeSmd } from "./read/lines.js";
import { withSmdNames } from "./write/names.js";
import { reportSmdOmissions } from "./write/omissions.js";
import { writeSmd } from "./write/write-smd.js";

export const SMD_WRITER: Writer = {
  extension: "smd",
  mediaType: "text/plain",
  coordinates: { axes: "source" },
  holdsScale: false,
  holdsKeyTimes: false,
  holdsMorphs: false,
  holdsAllClips: false,
  withNames: withSmdNames,
  reportOmissions: reportSmdOmissions,
  write: writeSmd,
};

export const SMD: Format = {
  name: "smd",
  label: "SMD",
  extensions: ["smd"],
  detect: (file) => looksLikeSmd(file.bytes),
  async read({ files, fps = 30, isExact, target, issues, limits }) {
    const { readSmd } = await import("./read/read-smd.js");
    return readSmd(isExact ? files : withoutCollisionMesh(files, issues), fps, profileOf({ target }), issues, limits);
  },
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
