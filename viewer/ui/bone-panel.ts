// The list of bones, and the selected one's flags and matrices.

import { figure } from "../../src/core/issues/wording.js";
import { counted } from "../data/format.js";
import { BONE_MATRICES, type DrawnPose, type Model } from "../data/source.js";
import { byId, element, fill } from "./dom.js";

const MOST_LISTED = 1000;
const FOUR = [0, 1, 2, 3];

const MEANINGS = {
  matrix: "bone to armature",
  matrix_world: "bone to world",
  matrix_parent: "bone to posed parent",
  matrix_skin: "rest to pose",
  matrix_local: "rest, in the armature",
};

function matrixTable(name: keyof typeof MEANINGS, at: (row: number, column: number) => number): HTMLElement {
  // Adding 0 turns −0 into 0.
  const cell = (value: number): HTMLElement => element("td", "", (Number(value.toFixed(4)) + 0).toFixed(4));
  const rows = FOUR.map((row) => element("tr", "", ...FOUR.map((column) => cell(at(row, column)))));
  return element("table", "matrix", element("caption", "", element("code", "", name), ` ${MEANINGS[name]}`), ...rows);
}

export class BonePanel {
  readonly #list = byId<HTMLSelectElement>("bone-list");
  readonly #filter = byId<HTMLInputElement>("bone-filter");
  #selected?: number;

  constructor(
    private readonly model: Model,
    onSelect: (bone: number) => void,
  ) {
    this.#filter.value = "";
    this.#filter.placeholder = `Filter ${counted(model.bones.length, "bone")}`;
    this.#filter.oninput = () => this.#fillList();
    this.#list.onchange = () => onSelect(Number(this.#list.value));
    this.#fillList();
    this.select(undefined);
  }

  select(bone: number | undefined): void {
    this.#selected = bone;
    this.#list.value = String(bone);
    byId("bone-details").hidden = bone === undefined;
    byId("bone-hint").hidden = bone !== undefined;
    if (bone === undefined) return;
    const { name, parent, length, settings } = this.model.bones[bone];
    const facts = [
      ["parent", this.model.bones[parent]?.name ?? "none"],
      ["length", length > 0 ? figure(length) : "none"],
      ...settings,
    ];
    byId("bone-name").textContent = name;
    fill(
      byId("bone-flags"),
      facts.flatMap(([key, value]) => [element("dt", "", key), element("dd", "", value)]),
    );
  }

  showMatrices(pose: DrawnPose | undefined): void {
    const bone = this.#selected;
    if (bone === undefined) return;
    const { rest } = this.model.bones[bone];
    fill(byId("bone-matrices"), [
      ...BONE_MATRICES.map(
        (name) => pose && matrixTable(name, (row, column) => pose.bones[name][16 * bone + 4 * column + row]),
      ),
      rest && matrixTable("matrix_local", (row, column) => rest[row][column]),
    ]);
  }

  #fillList(): void {
    const wanted = this.#filter.value.toLowerCase();
    const { bones, armatures } = this.model;
    const labels = bones.map(({ armature, name }) => (armatures.length > 1 ? `${armature}: ${name}` : name));
    const found = [...labels.entries()].filter(([, label]) => label.toLowerCase().includes(wanted));
    const options = found.slice(0, MOST_LISTED).map(([bone, label]) => new Option(label, String(bone)));
    const more = new Option(`and ${found.length - MOST_LISTED} more: filter to find them`);
    more.disabled = true;
    fill(this.#list, [...options, found.length > MOST_LISTED && more]);
    this.#list.value = String(this.#selected);
  }
}
