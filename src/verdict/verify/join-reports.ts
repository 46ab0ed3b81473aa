import type { Coverage, Report } from "../../../schemas/report.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { worstGrade } from "./grade.js";

function joinFields<Key extends string>(
  list: readonly Record<Key, number>[],
  join: (a: number, b: number) => number,
): Record<Key, number> {
  const keys = Object.keys(list[0]) as Key[];
  return Object.fromEntries(
    keys.map((key) => [key, list.map((each) => each[key]).reduce((a, b) => join(a, b))]),
  ) as Record<Key, number>;
}

const sum = (a: number, b: number): number => a + b;

function joinCoverage(list: readonly Coverage[]): Coverage {
  const total = (part: keyof Coverage): Coverage[typeof part] =>
    joinFields(
      list.map((each) => each[part]),
      sum,
    );
  return { meshes: total("meshes"), faces: total("faces"), shape_keys: total("shape_keys"), actions: total("actions") };
}

/** One report for several armatures. Each was judged by its own tolerance, and the largest is given. */
export function joinReports(checked: readonly (readonly [Rig, Report])[]): Report {
  const reports = checked.map(([, report]) => report);
  if (reports.length === 1) return reports[0];
  const all = <Item extends object>(listOf: (report: Report) => readonly Item[] | undefined): Item[] =>
    checked.flatMap(([{ objects }, report]) =>
      (listOf(report) ?? []).map((item) => ({ ...item, armature: objects[ARMATURE].name })),
    );
  const [issues, actions, poses] = [all((each) => each.issues), all((each) => each.actions), all((each) => each.poses)];
  const coverage = reports.flatMap((report) => report.coverage ?? []);
  const unexplained = Math.max(...reports.map((report) => report.unexplained));
  return {
    ok: reports.every(({ ok }) => ok),
    grade: worstGrade(reports.map(({ grade }) => grade)),
    size: Math.max(...reports.map(({ size }) => size)),
    unit: reports[0].unit,
    tolerance: Math.max(...reports.map(({ tolerance }) => tolerance)),
    compared: joinFields(
      reports.map(({ compared }) => compared),
      sum,
    ),
    ...(coverage.length > 0 && { coverage: joinCoverage(coverage) }),
    max_error: joinFields(
      reports.map(({ max_error }) => max_error),
      Math.max,
    ),
    unexplained,
    issues: issues.sort((a, b) => Number(b.severity === "error") - Number(a.severity === "error")),
    causes: all((each) => each.causes).map((cause) => ({ ...cause, residual: Math.max(cause.residual, unexplained) })),
    truncated: reports.some(({ truncated }) => truncated),
    ...(actions.length > 0 && { actions }),
    ...(poses.length > 0 && { poses }),
  };
}
