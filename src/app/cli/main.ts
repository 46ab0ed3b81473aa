#!/usr/bin/env node
import { CommanderError } from "commander";
import { FailedReport } from "../operations/problem.js";
import { EXIT } from "./exit.js";
import { buildProgram } from "./program.js";
import { failureText } from "./report-text.js";
import { printError } from "./terminal.js";

function exitCodeAfter(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.unusable;
  printError(failureText(error, process.stderr));
  return error instanceof FailedReport ? EXIT.notOk : EXIT.unusable;
}

// `writeOutputs` answers for standard output, and a message that cannot be shown is no reason to lose a result.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await buildProgram(process.argv).parseAsync();
} catch (error) {
  process.exitCode = exitCodeAfter(error);
}
