// A run that ends without a verdict must not leave an earlier run's report to be taken for its own.
import { closeSync, openSync, readSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { type Command, CommanderError } from "commander";
import { isStandardStream, lastExtension } from "./file-guard.js";
import { failedSuite, junitXml } from "./junit.js";
import { failureText } from "./report-text.js";

/** How each of our reports begins. No other file is removed, since it may yet turn out to be an input. */
const OUR_REPORT =
  /^((not )?ok[:,] |\{"ok":|.bok|## rigproof|<\?xml.*\n<testsuites name="rigproof"|<!doctype html>[\s\S]*<title>rigproof)/;
const HEAD_BYTES = 512;

function removeIfOurs(path: string): void {
  if (!statSync(path).isFile()) return;
  const [file, head] = [openSync(path, "r"), Buffer.alloc(HEAD_BYTES)];
  readSync(file, head);
  closeSync(file);
  if (OUR_REPORT.test(head.toString("latin1"))) rmSync(realpathSync(path));
}

/** For steps that must not hide the run's own outcome. */
function attempt(step: () => void): void {
  try {
    step();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
  }
}

/**
 * Sets the command's action. Earlier reports at `pathsOf()` are removed before it starts, and if it fails, or its
 * flags cannot be parsed, the file of `--junit` says why.
 */
export function setReportingAction(
  command: Command,
  pathsOf: () => readonly (string | undefined)[],
  action: () => Promise<void>,
): Command {
  const removeReports = (): void => {
    for (const path of pathsOf()) if (!isStandardStream(path)) attempt(() => removeIfOurs(path));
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
      return action().catch(fail);
    });
}
