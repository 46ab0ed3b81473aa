// The section `triangles`: a material's name, then three corners.
import type { DocumentMesh } from "../../../../../schemas/objects.js";
import { figure, quote } from "../../../../core/issues/wording.js";
import { checkMaterial } from "../compiler.js";
import { isDecimal, type Lines, type SmdContext, unquoted } from "./lines.js";
import { nodeAt, type SmdNode, type SmdNodes } from "./skeleton.js";

/** A corner's words: its node, position, normal, u and v; then, if it has links, their number and the pairs. */
const [POSITION, NORMAL, UV, LINKS] = [1, 4, 7, 9];

/** Files round weights to as few as three decimals. */
const SUM_SLACK = 2e-3;

type SmdLink = [node: SmdNode, weight: number];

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
    private readonly reading: SmdContext,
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
    this.reading.vertices.spend(1);
    lines.whole(0, "a corner's node");
    for (let axis = 0; axis < 3; axis++) this.positions.push(lines.decimal(POSITION + axis, "a position"));
    for (let axis = 0; axis < 3; axis++) this.normals.push(lines.decimal(NORMAL + axis, "a normal"));
    const links = this.#asCompiled(this.#readLinks());
    if (links.length === 0) links.push([nodeAt(lines, 0, this.nodes), 1]);
    const sum = links.reduce((total, [, weight]) => total + weight, 0);
    for (const [node, weight] of links) {
      this.groups.push(this.#groupOf.get(node) as number);
      this.values.push(weight / sum);
    }
    return this.counts.push(links.length) - 1;
  }

  /** The links that the engine's compiler keeps. It judges the weights as they are written, before it normalises them. */
  #asCompiled(links: SmdLink[]): SmdLink[] {
    const { lines } = this;
    const { engine, issues } = this.reading;
    if (!engine.compiler) return links;
    const own = nodeAt(lines, 0, this.nodes);
    const place = { line: lines.number };
    const heaviest = links.reduce((most, [, weight]) => Math.max(most, weight), 0);
    if (engine.compiler === "goldsrc") {
      const lead = `GoldSrc's compiler reads only a corner's first bone, and no links. On SMD line ${lines.number}`;
      if (links.length > 0 && !links.some(([node, weight]) => node === own && weight === heaviest)) {
        const message = `${lead} that is ${quote(own.name)}, which is not the heaviest link. Export for GoldSrc.`;
        issues.add("LINKS_IGNORED", message, place, "links");
      } else if (links.length > 1) issues.add("WEIGHTS_DROPPED", `${lead} it drops the others.`, place, "links");
      return [];
    }
    const least = Math.min(engine.leastWeight, heaviest);
    const kept = links.filter(([, weight]) => weight >= least);
    const message = `Source's compiler drops weights under ${engine.leastWeight}, as on SMD line ${lines.number}. The file was judged without them.`;
    if (kept.length < links.length) issues.add("WEIGHTS_DROPPED", message, place, "links");
    return kept;
  }

  /** Each node once, with the sum of its weights. */
  #readLinks(): SmdLink[] {
    const { lines } = this;
    const { issues } = this.reading;
    const count = lines.words.length > LINKS ? lines.whole(LINKS, "the number of links") : 0;
    if (count < 0) lines.fail(`the number of links is ${count}`);
    const links = new Map<SmdNode, number>();
    let sum = 0;
    for (let word = LINKS + 1; word < LINKS + 1 + 2 * count; word += 2) {
      const weight = lines.decimal(word + 1, "a link's weight");
      if (weight < 0) lines.fail(`a link's weight is ${weight}`, "INVALID_FIELD");
      if (weight === 0) continue;
      const node = nodeAt(lines, word, this.nodes);
      links.set(node, (links.get(node) ?? 0) + weight);
      sum += weight;
    }
    const line = lines.number;
    if (count > 0 && Math.abs(sum - 1) > SUM_SLACK) {
      const message = `The weights on SMD line ${line} sum to ${figure(sum)}. They were normalised; some tools give the remainder to the corner's own node instead.`;
      issues.add("WEIGHT_SUM", message, { line }, "links");
    }
    if (lines.words.length > LINKS + 1 + 2 * count) {
      const message = `SMD line ${line} goes on after its links. The rest, perhaps more texture coordinates, was ignored.`;
      issues.add("DATA_DROPPED", message, { line }, "links");
    }
    return [...links];
  }
}

/** Its vertex groups are the file's nodes, in their order. */
export type SmdMesh = Omit<DocumentMesh, "name" | "vertex_groups">;

export function readTriangles(lines: Lines, nodes: SmdNodes, reading: SmdContext): SmdMesh {
  const { compiler } = reading.engine;
  const corners = new Corners(lines, nodes, reading);
  const slots = new Map<string, number>();
  const triangleMaterials: number[] = [];
  while (lines.nextIn("triangles")) {
    // A material without a name leaves a blank line.
    const isCorner = lines.words.length >= LINKS && lines.words.every(isDecimal);
    const material = isCorner ? "" : unquoted(lines.text.replace(/\s\/\/.*/, "").trim());
    if (compiler && !slots.has(material)) checkMaterial(material, compiler, reading.issues, { line: lines.number });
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
    weights: {
      counts: Uint32Array.from(corners.counts),
      groups: Uint32Array.from(corners.groups),
      values: Float32Array.from(corners.values),
    },
  };
}
