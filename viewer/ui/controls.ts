// The files in the header, the ways to give more, and the buttons that stop or resume the work.
import { fetchFile } from "../service/client.js";
import { type Files, type HeldFile, sideOf } from "../state/files.js";
import { type Drop, namedFiles } from "../state/state.js";
import type { Store } from "../state/store.js";
import { byId, chip, fill } from "./dom.js";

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
}
