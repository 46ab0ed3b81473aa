// For each code that the library can give, a small input that provokes it.
import type { Code } from "../../src/core/issues/codes.js";
import checks from "./provoking/checks.js";
import document from "./provoking/document.js";
import editing from "./provoking/editing.js";
import files from "./provoking/files.js";
import repair from "./provoking/repair.js";
import request from "./provoking/request.js";
import verdict from "./provoking/verdict.js";

export const PROVOKING: Partial<Record<Code, () => unknown>> = {
  ...request,
  ...document,
  ...files,
  ...editing,
  ...repair,
  ...verdict,
  ...checks,
};
