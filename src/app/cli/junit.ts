import type { Report } from "../../../schemas/report.js";
import { digestOf, headline } from "../../verdict/verify/digest.js";
import { issuesText } from "./report-text.js";
import { printable, printableLines } from "./terminal.js";

/** For XML and HTML. */
export const escapeMarkup = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const attribute = (text: string): string => `"${escapeMarkup(printable(text))}"`;

interface TestCase {
  readonly name: string;
  /** The element within the test case. */
  readonly outcome: "system-out" | "failure" | "error" | "skipped";
  readonly type?: string;
  readonly message?: string;
  /** It must be printable already. */
  readonly text?: string;
}

export interface TestSuite {
  readonly name: string;
  readonly cases: readonly TestCase[];
}

/** One test case for the verdict, which holds the report's `text`, and a failed one for each mistake. */
export function reportSuite(name: string, report: Report, text: string): TestSuite {
  if (report.ok) return { name, cases: [{ name: "verdict", outcome: "system-out", text }] };
  const mistakes = digestOf(report)
    .filter(({ isAccepted }) => !isAccepted)
    .map(
      ({ code, title, place, message, fix, issues }): TestCase => ({
        name: title,
        outcome: "failure",
        type: code,
        message: [place, message].filter(Boolean).join(". "),
        text: `${printable(`Fix: ${fix}`)}\n${issuesText(issues)}`,
      }),
    );
  const message = `${report.grade}: ${headline(report, "its source", "the export")}`;
  return {
    name,
    cases: [{ name: "verdict", outcome: "failure", type: mistakes[0]?.type, message, text }, ...mistakes],
  };
}

/** For input on which no verdict could be reached. */
export const failedSuite = (name: string, why: string): TestSuite => ({
  name,
  cases: [{ name: "verdict", outcome: "error", message: why.split("\n")[0], text: printableLines(why) }],
});

export const skippedSuite = (name: string, message: string): TestSuite => ({
  name,
  cases: [{ name: "verdict", outcome: "skipped", message }],
});

function countsOf(cases: readonly TestCase[]): string {
  const count = (outcome: TestCase["outcome"]): number => cases.filter((each) => each.outcome === outcome).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

function caseXml(suite: string, { name, outcome, type, message, text = "" }: TestCase): string {
  const attributes = Object.entries({ type, message }).map(([key, value]) => value && ` ${key}=${attribute(value)}`);
  const body = `<${outcome}${attributes.join("")}>${escapeMarkup(text)}</${outcome}>`;
  return `    <testcase classname=${attribute(suite)} name=${attribute(name)}>${body}</testcase>`;
}

export function junitXml(suites: readonly TestSuite[]): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="rigproof" ${countsOf(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.flatMap(({ name, cases }) => [
      `  <testsuite name=${attribute(name)} ${countsOf(cases)}>`,
      ...cases.map((each) => caseXml(name, each)),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}
