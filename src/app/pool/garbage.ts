import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");

/** V8 does not see how much memory dead buffers hold, and would keep them for many tasks. */
export const collectGarbage: () => void = runInNewContext("gc");
