import { styleText } from "node:util";
import type { Progress } from "../../core/model/progress.js";

/** Names come from files, and must not reach a terminal as escape sequences or turn its text around. */
export function printable(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu, escaped);
}

export const printableLines = (text: string): string => text.split("\n").map(printable).join("\n");

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

/** Colours text only for a terminal that wants it. */
export function paintFor(stream: NodeJS.WriteStream | undefined): Paint {
  return stream?.isTTY && stream.hasColors() ? styleText : (_, text) => text;
}

export function printError(text: string): void {
  process.stderr.write(`${text}\n`);
}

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
