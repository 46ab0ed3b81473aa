import { convertOperation, mergeOperation, simplifyOperation } from "./edit.js";
import { basisOperation, reconstructOperation, sampleOperation } from "./evaluate.js";
import { exportOperation } from "./export.js";
import { hitboxesOperation } from "./hitboxes.js";
import { importOperation } from "./import.js";
import type { Operation } from "./operation.js";
import { repairOperation } from "./repair.js";
import { playOperation, verifyOperation } from "./verify.js";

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
