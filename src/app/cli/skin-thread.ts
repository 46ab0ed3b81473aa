// The entry point of the threads that `skinOnEveryCore` starts.
import { workerData } from "node:worker_threads";
import { helpToSkin } from "../../runtime/skin/threads.js";

helpToSkin(workerData);
