import type { Report } from "../../schemas/report.js";
import type { Issue } from "../issues/issue-list.js";
import { issuesText, reportText } from "./report-text.js";
import { printable } from "./terminal.js";

const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const attribute = (text: string): string => `"${escaped(printable(text))}"`;

function caseName({ code, action, bone, mesh, object }: Issue): string {
  return [code, action, bone ?? mesh ?? object].filter((part) => part !== undefined).join(" ");
}

/** One test case for the verdict, which holds the whole report, and a failed one for each error. */
export function junitXml(subject: string, report: Report): string {
  const errors = report.issues.filter((issue) => issue.severity === "error");
  const testCase = (name: string, body: string): string =>
    `    <testcase classname=${attribute(subject)} name=${attribute(name)}>${body}</testcase>`;
  const failure = (type: string, message: string, text: string): string =>
    `<failure type=${attribute(type)} message=${attribute(message)}>${escaped(text)}</failure>`;

  const whole = reportText(subject, report);
  const [blamed = errors[0]] = report.causes;
  const verdict = report.ok
    ? `<system-out>${escaped(whole)}</system-out>`
    : failure(blamed.code, blamed.message, whole);
  const counts = `tests="${1 + errors.length}" failures="${report.ok ? 0 : 1 + errors.length}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="rigproof" ${counts}>`,
    `  <testsuite name=${attribute(subject)} ${counts} errors="0" skipped="0">`,
    testCase("verdict", verdict),
    ...errors.map((issue) => testCase(caseName(issue), failure(issue.code, issue.message, issuesText([issue])))),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
