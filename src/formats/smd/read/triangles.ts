// The section `triangles`: a material's name, then three corners.
import type { DocumentMesh } from "../../../../schemas/objects.js";
import type { IssueList } from "../../../issues/issue-list.js";
import { figure } from "../../../issues/wording.js";
import type { Budget } from "../../budget.js";
import { isDecimal, type Lines, unquoted } from "./lines.js";
import { nodeAt, type SmdNode, type SmdNodes } from "./skeleton.js";

/** A corner's words: its node, position, normal, u and v; then, if it has links, their number and the pairs. */
const [POSITION, NORMAL, UV, LINKS] = [1, 4, 7, 9];

/** Files round weights to as few as three decimals. */
const SUM_SLACK = 2e-3;

/** Collects corners, of which those with the same position, normal and links are one vertex. */
class Corners {
  readonly positions: number[] = [];
  readonly normals: number[] = [];
  readonly uvs: number[] = [];
  readonly vertices: number[] = [];
  readonly counts: number[] = [];
  readonly groups: number[] = [];
  readonly values: number[] = [];
  readonly #groupOf: Map<SmdNode, number>;
  readonly #vertexOf = new Map<string, number>();

  constructor(
    private readonly lines: Lines,
    private readonly nodes: SmdNodes,
    private readonly budget: Budget,
    private readonly issues: IssueList,
  ) {
    this.#groupOf = new Map([...nodes.values()].map((node, group) => [node, group]));
  }

  add(): void {
    const { lines } = this;
    const key = lines.words.filter((_, word) => word !== UV && word !== UV + 1).join(" ");
    const vertex = this.#vertexOf.get(key) ?? this.#addVertex();
    this.#vertexOf.set(key, vertex);
    this.vertices.push(vertex);
    this.uvs.push(lines.decimal(UV, "a texture coordinate"), lines.decimal(UV + 1, "a texture coordinate"));
  }

  #addVertex(): number {
    const { lines } = this;
    this.budget.spend(1);
    lines.whole(0, "a corner's node");
    for (let axis = 0; axis < 3; axis++) this.positions.push(lines.decimal(POSITION + axis, "a position"));
    for (let axis = 0; axis < 3; axis++) this.normals.push(lines.decimal(NORMAL + axis, "a normal"));
    const start = this.values.length;
    this.#addLinks();
    if (this.values.length === start) this.#link(0, 1);
    return this.counts.push(this.values.length - start) - 1;
  }

  #link(word: number, weight: number): void {
    this.groups.push(this.#groupOf.get(nodeAt(this.lines, word, this.nodes)) as number);
    this.values.push(weight);
  }

  #addLinks(): void {
    const { lines, values } = this;
    const links = lines.words.length > LINKS ? lines.whole(LINKS, "the number of links") : 0;
    if (links < 0) lines.fail(`the number of links is ${links}`);
    const start = values.length;
    let sum = 0;
    for (let word = LINKS + 1; word < LINKS + 1 + 2 * links; word += 2) {
      const weight = lines.decimal(word + 1, "a link's weight");
      if (weight < 0) lines.fail(`a link's weight is ${weight}`, "INVALID_FIELD");
      if (weight > 0) this.#link(word, weight);
      sum += weight;
    }
    for (let i = start; i < values.length; i++) values[i] /= sum;
    const line = lines.number;
    if (links > 0 && Math.abs(sum - 1) > SUM_SLACK) {
      const message = `The weights on SMD line ${line} sum to ${figure(sum)}. They were normalised; some tools give the remainder to the corner's own node instead.`;
      this.issues.add("WEIGHT_SUM", message, { line }, "links");
    }
    if (lines.words.length > LINKS + 1 + 2 * links) {
      const message = `SMD line ${line} goes on after its links. The rest, perhaps more texture coordinates, was ignored.`;
      this.issues.add("DATA_DROPPED", message, { line }, "links");
    }
  }
}

export type SmdMesh = Omit<DocumentMesh, "name">;

export function readTriangles(lines: Lines, nodes: SmdNodes, vertices: Budget, issues: IssueList): SmdMesh {
  const corners = new Corners(lines, nodes, vertices, issues);
  const slots = new Map<string, number>();
  const triangleMaterials: number[] = [];
  while (lines.nextIn("triangles")) {
    // A material without a name leaves a blank line.
    const isCorner = lines.words.length >= LINKS && lines.words.every(isDecimal);
    const material = isCorner ? "" : unquoted(lines.text.replace(/\s\/\/.*/, "").trim());
    slots.set(material, slots.get(material) ?? slots.size);
    triangleMaterials.push(slots.get(material) as number);
    for (let corner = 0; corner < 3; corner++) {
      const isRead = corner === 0 && isCorner;
      if (!isRead && !lines.nextIn("triangles")) lines.fail(`a triangle has ${corner} of its 3 corners`);
      corners.add();
    }
  }
  return {
    positions: Float32Array.from(corners.positions),
    normals: Float32Array.from(corners.normals),
    triangles: Uint32Array.from(corners.vertices),
    uvs: Float32Array.from(corners.uvs),
    materials: [...slots.keys()],
    triangle_materials: Uint32Array.from(triangleMaterials),
    vertex_groups: [...nodes.values()].map((node) => node.name),
    weights: {
      counts: Uint32Array.from(corners.counts),
      groups: Uint32Array.from(corners.groups),
      values: Float32Array.from(corners.values),
    },
  };
}
