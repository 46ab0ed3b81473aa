// The header's files and options, the ways to give more, and the buttons that stop or resume the work.

import { TARGETS } from "../../schemas/targets.js";
import type { Options } from "../data/live-source.js";
import { fetchFile } from "../service/client.js";
import { type Files, type HeldFile, sideOf } from "../state/files.js";
import { type Drop, inputsOf, namedFiles } from "../state/state.js";
import type { Store } from "../state/store.js";
import { byId, chip, fill, fillList } from "./dom.js";

const EXAMPLE = ["viewer/character.json", "viewer/character.glb"];

function listFiles(store: Store): void {
  let listed: Files | undefined;
  store.subscribe((state) => {
    const files = namedFiles(state);
    if (files === listed) return;
    listed = files;
    for (const side of ["rig", "export"] as const) {
      const isFollowed = state.followed?.includes(side) === true;
      // The armatures of one .blend file share its name.
      const own = new Map(files.filter((file) => sideOf(file) === side).map((file) => [file.name, file]));
      const chipOf = (file: HeldFile): HTMLElement =>
        chip(file.name, isFollowed ? undefined : () => store.dispatch({ type: "removed", file }));
      fill(byId(`${side}-names`), [...own.values()].map(chipOf));
      byId(`pick-${side}`).hidden = isFollowed;
    }
  });
}

function acceptPicks(give: (drop: Drop) => void): void {
  for (const side of [undefined, "rig", "export"] as const) {
    const input = byId<HTMLInputElement>(`${side ?? "any"}-files`);
    byId(`pick-${side ?? "any"}`).onclick = () => input.click();
    input.onchange = () => {
      give({ files: [...(input.files ?? [])], side });
      // So that picking the same file again, once it has been fixed, is a change.
      input.value = "";
    };
  }
}

function acceptDrops(give: (drop: Drop) => void): void {
  const { classList } = document.body;
  document.ondragover = (event) => {
    event.preventDefault();
    classList.toggle("dropping", event.dataTransfer?.types.includes("Files"));
  };
  document.ondragleave = () => classList.remove("dropping");
  document.ondrop = (event) => {
    event.preventDefault();
    classList.remove("dropping");
    give({ files: [...(event.dataTransfer?.files ?? [])] });
  };
}

export function connectControls(store: Store): void {
  const give = (drop: Drop): void => {
    if (drop.files.length > 0) store.dispatch({ type: "dropped", drop });
  };
  listFiles(store);
  acceptPicks(give);
  acceptDrops(give);
  byId("example").onclick = () =>
    Promise.all(EXAMPLE.map(fetchFile)).then(
      (files) => give({ files }),
      (reason) => store.dispatch({ type: "noticed", notice: { title: "The example could not be loaded", reason } }),
    );
  byId("cancel").onclick = byId("back").onclick = () => store.dispatch({ type: "cancelled" });
  byId("retry").onclick = () => store.dispatch({ type: "retried" });
  byId("dismiss").onclick = () => store.dispatch({ type: "dismissed" });
  connectOptions(store);
}

type Field = HTMLInputElement | HTMLSelectElement;

export const fieldsIn = (id: string): Field[] => [...byId(id).querySelectorAll<Field>("[name]")];

function setOption(store: Store, name: string, value: string): void {
  const options = { ...inputsOf(store.state).options, [name]: value || undefined };
  store.dispatch({ type: "optionsChanged", options });
}

export function allowMore(store: Store, entries: string): void {
  setOption(store, "allow", [inputsOf(store.state).options.allow ?? [], entries].flat().join());
}

/** Each field has the name of the option of `verify` that it sets. */
function connectOptions(store: Store): void {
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
    fillList("option-names", inForce, ([name, value]) => chip(`${name}=${value}`, () => setOption(store, name, "")));
  });
}
