import { styleText } from "node:util";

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
