// The options of `verify` that the page can set. Each field has the name of its option.
import { TARGETS } from "../../schemas/targets.js";
import type { Options } from "../data/live-source.js";
import { inputsOf } from "../state/state.js";
import type { Store } from "../state/store.js";
import { byId, chip, fill } from "./dom.js";

type Field = HTMLInputElement | HTMLSelectElement;

export const fieldsIn = (id: string): Field[] => [...byId(id).querySelectorAll<Field>("[name]")];

function setOption(store: Store, name: string, value: string): void {
  const options = { ...inputsOf(store.state).options, [name]: value || undefined };
  store.dispatch({ type: "optionsChanged", options });
}

export function allowMore(store: Store, entries: string): void {
  setOption(store, "allow", [inputsOf(store.state).options.allow ?? [], entries].flat().join());
}

export function connectOptions(store: Store): void {
  const fields = fieldsIn("controls");
  for (const target of TARGETS) byId<HTMLSelectElement>("target").add(new Option(target));
  for (const field of fields) {
    field.onchange = () => field.reportValidity() && setOption(store, field.name, field.value.trim());
  }
  let shown: Options | undefined;
  store.subscribe((state) => {
    const { options } = inputsOf(state);
    if (options === shown) return;
    shown = options;
    for (const field of fields) field.value = String(options[field.name] ?? "");
    // No option is in force out of sight. The target and the tolerance have their own places in the header.
    const { target: _, tolerance: __, ...others } = options;
    const inForce = Object.entries(others).filter(([, value]) => value !== undefined);
    fill(
      byId("option-names"),
      inForce.map(([name, value]) => chip(`${name}=${value}`, () => setOption(store, name, ""))),
    );
  });
}
