// The Repair button, and once it has run, the repaired file: what changed, before and after, and the download.
import type { Change } from "../../schemas/repair-report.js";
import { lengthText, type Unit } from "../../src/core/issues/lengths.js";
import { counted } from "../data/format.js";
import type { Options } from "../data/live-source.js";
import { verdictOf } from "../data/verdict.js";
import { canBeRepaired } from "../service/jobs.js";
import { extensionOf } from "../state/files.js";
import type { CheckedFiles, Repaired, State } from "../state/state.js";
import type { Store } from "../state/store.js";
import { fieldsIn } from "./controls.js";
import { byId, element, fillList, prose } from "./dom.js";
import { issueContent } from "./findings.js";

const sizeText = (bytes: number): string => `${Math.round(bytes / 1000).toLocaleString("en")} kB`;

function changeItem({ message, error_before: before, error_after: after }: Change, unit: Unit): HTMLElement {
  const gain =
    before !== undefined && after !== undefined && ` ${lengthText(before, unit)} → ${lengthText(after, unit)}`;
  return element("li", "", ...prose(message), element("span", "aside", gain));
}

function showRepaired(repaired: Repaired | undefined): void {
  const link = byId<HTMLAnchorElement>("download");
  URL.revokeObjectURL(link.href);
  if (!repaired) return;
  const { file, summary, issues, source } = repaired;
  link.href = URL.createObjectURL(file.content);
  link.download = file.name;
  const { changes = [], bytes_before: before } = summary ?? {};
  const sizes = [before ?? [], file.content.size].flat().map(sizeText).join(" → ");
  byId("repair-summary").textContent = `${counted(changes.length, "change")}, ${sizes}`;
  fillList("repair-changes", changes, (change) => changeItem(change, source.subject.report.unit));
  fillList("repair-issues", issues, (issue) => element("li", "card", ...issueContent(issue)));
}

function offerRepair(open: CheckedFiles, { followed }: State): void {
  const { subject } = open.source;
  const isPossible = canBeRepaired(open);
  const canExport =
    followed !== undefined && open.files.some(({ role, name }) => role === "rig" && extensionOf(name) === "blend");
  byId("repair").hidden = subject.checked !== "pair" || verdictOf(subject).tone === "ok";
  byId<HTMLButtonElement>("start-repair").disabled = byId("repair-settings").hidden = !isPossible;
  byId("start-export").hidden = !canExport;
  byId("no-repair").hidden = isPossible || canExport;
}

function settings(): Options {
  const valueIn = (field: HTMLInputElement | HTMLSelectElement): unknown =>
    "checked" in field && field.type === "checkbox" ? field.checked : field.value || undefined;
  return Object.fromEntries(fieldsIn("repair-settings").map((field) => [field.name, valueIn(field)]));
}

export function connectRepair(store: Store): void {
  byId("start-repair").onclick = () => {
    const isValid = fieldsIn("repair-settings").every((field) => field.reportValidity());
    if (!isValid) return;
    byId<HTMLDetailsElement>("repair-settings").open = false;
    store.dispatch({ type: "repairAsked", remedy: { operation: "repair", settings: settings() } });
  };
  byId("start-export").onclick = () =>
    store.dispatch({ type: "repairAsked", remedy: { operation: "export", settings: {} } });
  byId("before").onclick = () => store.dispatch({ type: "sideChosen", showsRepaired: false });
  byId("after").onclick = () => store.dispatch({ type: "sideChosen", showsRepaired: true });
  let shown: Partial<State> = {};
  store.subscribe((state) => {
    const { open, repaired, showsRepaired = false } = state;
    if (open && open !== shown.open) offerRepair(open, state);
    if (repaired !== shown.repaired) showRepaired(repaired);
    shown = state;
    byId("repaired").hidden = !repaired;
    byId("start-repair").classList.toggle("primary", !repaired);
    byId("before").ariaPressed = String(!showsRepaired);
    byId("after").ariaPressed = String(showsRepaired);
  });
}
