import type { Report } from "../../../schemas/report.js";
import { sumOf } from "../../core/math/lists.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { worstGrade } from "./grade.js";
import { errorsFirst } from "./report.js";

/** A record like the first, each of whose fields is made from that field of all. */
function joinFields<Key extends string, Value>(list: readonly Record<Key, Value>[], join: (values: Value[]) => Value) {
  const keys = Object.keys(list[0]) as Key[];
  return Object.fromEntries(keys.map((key) => [key, join(list.map((each) => each[key]))])) as Record<Key, Value>;
}

const total = (numbers: number[]): number => sumOf(numbers, Number);

/** One report for several armatures. Each was judged by its own tolerance, and the largest is given. */
export function joinReports(checked: readonly (readonly [Rig, Report])[]): Report {
  const reports = checked.map(([, report]) => report);
  if (reports.length === 1) return reports[0];
  const all = <Item extends object>(listOf: (report: Report) => readonly Item[] | undefined): Item[] =>
    checked.flatMap(([{ objects }, report]) =>
      (listOf(report) ?? []).map((item) => ({ ...item, armature: objects[ARMATURE].name })),
    );
  const [issues, actions, poses] = [all((one) => one.issues), all((one) => one.actions), all((one) => one.poses)];
  const coverage = reports.flatMap((report) => report.coverage ?? []);
  const each = <Key extends keyof Report>(key: Key): Report[Key][] => reports.map((report) => report[key]);
  const unexplained = Math.max(...each("unexplained"));
  return {
    ok: each("ok").every(Boolean),
    grade: worstGrade(each("grade")),
    size: Math.max(...each("size")),
    unit: reports[0].unit,
    tolerance: Math.max(...each("tolerance")),
    compared: joinFields(each("compared"), total),
    ...(coverage.length > 0 && { coverage: joinFields(coverage, (shares) => joinFields(shares, total)) }),
    max_error: joinFields(each("max_error"), (errors: number[]) => Math.max(...errors)),
    unexplained,
    issues: errorsFirst(issues),
    causes: all((one) => one.causes).map((cause) => ({ ...cause, residual: Math.max(cause.residual, unexplained) })),
    truncated: each("truncated").some(Boolean),
    ...(actions.length > 0 && { actions }),
    ...(poses.length > 0 && { poses }),
  };
}
