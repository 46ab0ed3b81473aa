import { expect, test } from "vitest";
import { summaryOf } from "../../src/app/pool/answer.js";
import { reportOf } from "../../src/verdict/verify/report.js";

test("a file's summary counts issues by code, and holds none of the user's text", () => {
  const issue = { code: "DATA_DROPPED", severity: "warning", message: "骨\r\nset-cookie: a", bone: "骨" } as const;
  const summary = summaryOf(reportOf({ issues: [issue, { ...issue, count: 4 }], tolerance: 0.5 }));
  expect(summary).toMatch(/^[ -~]+$/);
  expect(JSON.parse(summary)).toMatchObject({ ok: true, tolerance: 0.5, issues: [{ code: "DATA_DROPPED", count: 5 }] });
});
