// The ways to open files: dropping, picking and the example; and the options that they are checked with.
import { TARGETS } from "../../schemas/targets.js";
import type { Call } from "../data/live-source.js";
import type { Page } from "../page.js";
import { fetchFile, serviceCall } from "../service/client.js";
import { type Files, NO_FILES, namesOf, openFiles, sortFiles, takeIn } from "../service/files.js";
import { byId } from "./dom.js";

async function fetchExample(): Promise<Files> {
  const [rig, exported] = await Promise.all(["json", "glb"].map((kind) => fetchFile(`viewer/character.${kind}`)));
  return { rig, exported: [exported] };
}

export class Opener {
  readonly #target = byId<HTMLSelectElement>("target");
  readonly #tolerance = byId<HTMLInputElement>("tolerance");
  #files = NO_FILES;
  #example?: Files;
  #opening = new AbortController();

  constructor(private readonly page: Page) {
    byId("controls").hidden = false;
    for (const target of TARGETS) this.#target.add(new Option(target));
    this.#target.onchange = () => this.#open(() => this.#files);
    this.#tolerance.onchange = () => this.#tolerance.reportValidity() && this.#open(() => this.#files);
    byId("cancel").onclick = byId("start-again").onclick = () => this.#open(() => NO_FILES);
    byId("remove-rig").onclick = () => this.#open(() => ({ exported: this.#files.exported }));
    byId("remove-export").onclick = () => this.#open(() => ({ rig: this.#files.rig, exported: [] }));
    byId("example").onclick = () =>
      this.#open(async () => {
        this.#example = await fetchExample();
        return this.#example;
      });
    this.#onPick("any", (files) => this.#drop(files));
    this.#onPick("rig", (files) => this.#open(async () => ({ ...this.#own(), rig: (await takeIn(files))[0] })));
    this.#onPick("export", (files) => this.#open(async () => ({ ...this.#files, exported: await takeIn(files) })));
    this.#acceptDrops();
    page.showEmpty();
  }

  /** The example makes way for the user's own files. */
  #own(): Files {
    return this.#files === this.#example ? NO_FILES : this.#files;
  }

  #drop(files: readonly File[]): void {
    void this.#open(async (call) => sortFiles(call, await takeIn(files), this.#own()));
  }

  #onPick(slot: string, open: (files: File[]) => void): void {
    const input = byId<HTMLInputElement>(`${slot}-files`);
    byId(`pick-${slot}`).onclick = () => input.click();
    input.onchange = () => {
      const files = [...(input.files ?? [])];
      // So that picking the same file again, once it has been fixed, is a change.
      input.value = "";
      if (files.length > 0) open(files);
    };
  }

  #acceptDrops(): void {
    const { classList } = document.body;
    document.ondragover = (event) => {
      event.preventDefault();
      classList.toggle("dropping", event.dataTransfer?.types.includes("Files"));
    };
    document.ondragleave = () => classList.remove("dropping");
    document.ondrop = (event) => {
      event.preventDefault();
      classList.remove("dropping");
      if (event.dataTransfer?.files.length) this.#drop([...event.dataTransfer.files]);
    };
  }

  /** Abandons whatever was being opened before. */
  async #open(choose: (call: Call) => Files | Promise<Files>): Promise<void> {
    this.#opening.abort();
    this.#opening = new AbortController();
    const { signal } = this.#opening;
    const call = serviceCall(signal);
    try {
      this.page.showWorking("Reading the files…");
      const files = await choose(call);
      if (signal.aborted) return;
      this.#showSlots(files);
      if (!files.rig && files.exported.length === 0) return this.page.showEmpty();
      this.page.showWorking(files.rig && files.exported.length > 0 ? "Comparing every frame…" : "Checking the rig…");
      const options = { target: this.#target.value || undefined, tolerance: this.#tolerance.value || undefined };
      const source = await openFiles(call, files, options);
      if (!signal.aborted) this.page.show(source);
    } catch (error) {
      if (!signal.aborted) this.page.showRefused(error);
    }
  }

  #showSlots(files: Files): void {
    this.#files = files;
    const names = { rig: files.rig?.name ?? "", export: namesOf(files.exported) };
    for (const [slot, name] of Object.entries(names)) {
      byId(`${slot}-name`).textContent = name || "choose…";
      byId(`remove-${slot}`).hidden = name === "";
    }
  }
}
