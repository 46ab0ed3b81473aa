import { basisOperation } from "./basis.js";
import { importOperation } from "./import.js";
import type { Operation } from "./operation.js";
import { reconstructOperation } from "./reconstruct.js";
import { sampleOperation } from "./sample.js";
import { verifyOperation } from "./verify.js";

/** Each row becomes a route, a command and a part of the OpenAPI document. */
export const OPERATIONS: readonly Operation[] = [
  reconstructOperation,
  sampleOperation,
  verifyOperation,
  basisOperation,
  importOperation,
];
