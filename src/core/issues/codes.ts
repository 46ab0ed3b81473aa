import { CHECK_CODES } from "./codes/checks.js";
import { DOCUMENT_CODES } from "./codes/document.js";
import { EDITING_CODES } from "./codes/editing.js";
import { FILE_CODES } from "./codes/files.js";
import { REPAIR_CODES } from "./codes/repair.js";
import { REQUEST_CODES } from "./codes/request.js";
import { VERDICT_CODES } from "./codes/verdict.js";

/** Every code that an issue can have. A released code keeps its meaning. */
export const CODES = {
  ...REQUEST_CODES,
  ...DOCUMENT_CODES,
  ...FILE_CODES,
  ...EDITING_CODES,
  ...REPAIR_CODES,
  ...VERDICT_CODES,
  ...CHECK_CODES,
};

export type Code = keyof typeof CODES;
