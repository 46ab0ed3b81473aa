// A run that ends without a verdict must not leave an earlier run's report to be taken for its own.

import { closeSync, openSync, readSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { type Command, CommanderError, type OptionValues } from "commander";
import { attempt, UsageError } from "./exit.js";
import { failedSuite, junitXml } from "./junit.js";
import { isStandardStream, lastExtension } from "./output.js";
import { failureText } from "./report-text.js";

/** How each of our reports begins. No other file is removed, since it may yet turn out to be an input. */
const OUR_REPORT =
  /^((not )?ok[:,] |\{"ok":|.bok|## rigproof|<\?xml.*\n<testsuites name="rigproof"|<!doctype html>[\s\S]*<title>rigproof)/;
const HEAD_BYTES = 512;

/** How the file begins, or nothing if it is absent, unreadable, a folder or a device. */
function headOf(path: string): string {
  const file = attempt(() => (statSync(path).isFile() ? openSync(path, "r") : undefined));
  if (file === undefined) return "";
  const head = Buffer.alloc(HEAD_BYTES);
  const length = readSync(file, head);
  closeSync(file);
  return head.toString("latin1", 0, length);
}

/** A report may replace an earlier report or an empty file, and nothing else. */
export function refuseToReplace(path: string | undefined): void {
  const head = isStandardStream(path) ? "" : headOf(path);
  if (!head || OUR_REPORT.test(head)) return;
  throw new UsageError(`${path} is not a report of rigproof's, so it is not replaced. Write somewhere else.`);
}

/**
 * Sets the command's action. Earlier reports at `pathsOf()` are removed before it starts, and if it fails, or its
 * flags cannot be parsed, the file of `--junit` says why.
 */
export function setReportingAction<Flags extends OptionValues>(
  command: Command,
  pathsOf: (flags: Flags) => readonly (string | undefined)[],
  action: (flags: Flags) => Promise<void>,
): Command {
  // A failure to remove or to write a report must not hide the run's own outcome.
  const removeReports = (): void => {
    for (const path of pathsOf(command.opts())) {
      if (!isStandardStream(path) && OUR_REPORT.test(headOf(path))) attempt(() => rmSync(realpathSync(path)));
    }
  };
  const fail = (error: unknown): never => {
    const { junit } = command.opts<{ junit?: string }>();
    if (!isStandardStream(junit) && ["xml", ""].includes(lastExtension(junit))) {
      const why = error instanceof CommanderError ? error.message : failureText(error);
      attempt(() => writeFileSync(junit, junitXml([failedSuite(`rigproof ${command.name()}`, why)]), { flag: "wx" }));
    }
    throw error;
  };
  return command
    .exitOverride((error) => {
      if (error.exitCode === 0) throw error;
      removeReports();
      fail(error);
    })
    .action(() => {
      removeReports();
      return action(command.opts()).catch(fail);
    });
}
