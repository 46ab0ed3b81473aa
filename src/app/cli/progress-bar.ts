import type { Progress } from "../../core/model/progress.js";
import { printable } from "./terminal.js";

/** Shows the work's progress on standard error, if that is a terminal, and clears the line at the end. */
export async function withProgressBar<Result>(work: (progress?: Progress) => Promise<Result>): Promise<Result> {
  if (!process.stderr.isTTY) return work();
  const { SingleBar } = (await import("cli-progress")).default;
  const bar = new SingleBar({
    format: ({ barsize = 0 }, { progress }, { step }: { step: string }) =>
      `[${"=".repeat(Math.round(progress * barsize)).padEnd(barsize)}] ${Math.floor(100 * progress)}% ${printable(step)}`,
    barsize: 24,
    clearOnComplete: true,
    // Otherwise wrapping is turned off in the terminal, and stays off if the command is killed.
    linewrap: true,
  });
  let shown: string | undefined;
  try {
    return await work((step, done, total) => {
      if (shown === undefined) bar.start(total, done, { step });
      bar.setTotal(total);
      bar.update(done, { step });
      // Updates are throttled, and a new step may not report again for a long time.
      if (step !== shown) bar.render();
      shown = step;
    });
  } finally {
    bar.stop();
  }
}
