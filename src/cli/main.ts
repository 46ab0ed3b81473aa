#!/usr/bin/env node
import { CommanderError } from "commander";
import { Refusal } from "../issues/refusal.js";
import { FailedReport } from "../operations/problem.js";
import { EXIT, UsageError } from "./exit.js";
import { buildProgram } from "./program.js";
import { issuesText } from "./report-text.js";
import { printError } from "./terminal.js";

function exitCodeAfter(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.unusable;
  if (error instanceof Refusal) printError(issuesText(error.issues, process.stderr));
  else if (error instanceof UsageError) printError(`error: ${error.message}`);
  else printError(`rigproof failed, through a fault of its own:\n${(error as Error).stack}`);
  return error instanceof FailedReport ? EXIT.notOk : EXIT.unusable;
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") printError(`error: cannot write to standard output (${error.code}).`);
  process.exit(error.code === "EPIPE" ? process.exitCode : EXIT.unusable);
});

try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeAfter(error);
}
