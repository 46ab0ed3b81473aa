import { basisOperation } from "./basis.js";
import { convertOperation } from "./convert.js";
import { exportOperation } from "./export.js";
import { hitboxesOperation } from "./hitboxes.js";
import { importOperation } from "./import.js";
import { mergeOperation } from "./merge.js";
import type { Operation } from "./operation.js";
import { playOperation } from "./play.js";
import { reconstructOperation } from "./reconstruct.js";
import { repairOperation } from "./repair.js";
import { sampleOperation } from "./sample.js";
import { simplifyOperation } from "./simplify.js";
import { verifyOperation } from "./verify.js";

/** Each row becomes a route, a command and a part of the OpenAPI document. */
export const OPERATIONS: readonly Operation[] = [
  reconstructOperation,
  sampleOperation,
  verifyOperation,
  repairOperation,
  playOperation,
  basisOperation,
  importOperation,
  exportOperation,
  convertOperation,
  mergeOperation,
  simplifyOperation,
  hitboxesOperation,
];
