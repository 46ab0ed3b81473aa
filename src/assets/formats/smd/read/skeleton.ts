// The sections `nodes` and `skeleton`.

import { quote } from "../../../../core/issues/wording.js";
import { NONE, parentsFirst } from "../../../../core/model/skeleton.js";
import { uniqueNames } from "../../unique-names.js";
import { checkBoneNames } from "../compiler.js";
import { type Lines, type SmdContext, unquoted } from "./lines.js";

export interface SmdNode {
  name: string;
  /** Its place among the file's nodes, or NONE. */
  parent: number;
  readonly line: number;
  /** The frames at which it has a pose, and for each a position and Euler angles. */
  readonly frames: number[];
  readonly poses: number[];
}

/** By id. */
export type SmdNodes = ReadonlyMap<number, SmdNode>;

export function readNodes(lines: Lines, { engine, issues, limits }: SmdContext): SmdNodes {
  const nodes = new Map<number, SmdNode>();
  const parentIds: number[] = [];
  while (lines.nextIn("nodes")) {
    const id = lines.whole(0, "a node's id");
    const name = lines.words.slice(1, -1).join(" ");
    if (name === "" || (name.startsWith('"') && lines.words.length > 3)) {
      lines.fail("expected a node's id, its name in quotes and its parent's id");
    }
    if (nodes.has(id)) lines.fail(`two nodes have the id ${id}`, "DUPLICATE_ID");
    if (nodes.size >= limits.bones) lines.fail(`there are more than ${limits.bones} nodes`, "LIMIT_EXCEEDED");
    nodes.set(id, { name: unquoted(name) || `node_${id}`, parent: NONE, line: lines.number, frames: [], poses: [] });
    parentIds.push(lines.whole(lines.words.length - 1, "a parent's id"));
  }
  const listed = [...nodes.values()];
  const given = listed.map(({ name }) => name);
  if (engine.compiler) checkBoneNames(given, engine.compiler, issues, (index) => ({ line: listed[index].line }));
  const names = uniqueNames(given, "nodes", issues);
  const places = new Map([[-1, NONE], ...Array.from(nodes.keys(), (id, place) => [id, place] as const)]);
  const parents = listed.map((node, index) => {
    node.name = names[index];
    const unknown = `the parent of ${quote(node.name)} is node ${parentIds[index]}, and there is none`;
    node.parent = places.get(parentIds[index]) ?? lines.fail(unknown, "UNKNOWN_PARENT", node.line);
    return node.parent;
  });
  parentsFirst(parents, ([first, second]) => {
    const code = second === undefined ? "SELF_PARENT" : "PARENT_CYCLE";
    lines.fail(`the parents of ${quote(names[first])} lead back to it`, code, listed[first].line);
  });
  return nodes;
}

export function nodeAt(lines: Lines, word: number, nodes: SmdNodes): SmdNode {
  const id = lines.whole(word, "a node's id");
  return nodes.get(id) ?? lines.fail(`there is no node ${id}`, "INVALID_FIELD");
}

/** Gives the nodes their poses, and returns the frames. */
export function readSkeleton(lines: Lines, nodes: SmdNodes, { engine, issues }: SmdContext): number[] {
  const frames: number[] = [];
  while (lines.nextIn("skeleton")) {
    const frame = frames.at(-1);
    if (lines.keyword === "time") {
      const next = lines.decimal(1, "the time");
      if (frame !== undefined && next <= frame) lines.fail(`times must rise, but ${next} follows ${frame}`);
      if (engine.compiler && frame !== undefined && next !== frame + 1) {
        const message = `SMD line ${lines.number}: time ${next} follows ${frame}, and the compiler needs each whole frame in turn. Export every frame.`;
        issues.add("COMPILER_REJECTS", message, { line: lines.number }, "time");
      }
      frames.push(next);
      continue;
    }
    if (frame === undefined) return lines.fail('expected "time" before the first pose');
    const node = nodeAt(lines, 0, nodes);
    if (node.frames.at(-1) === frame) lines.fail(`${quote(node.name)} has two poses at time ${frame}`);
    for (let word = 1; word <= 6; word++) node.poses.push(lines.decimal(word, word <= 3 ? "a position" : "an angle"));
    if (lines.words.length > 7) lines.fail(`a pose is an id and 6 numbers, and this has ${lines.words.length - 1}`);
    node.frames.push(frame);
  }
  return frames;
}
