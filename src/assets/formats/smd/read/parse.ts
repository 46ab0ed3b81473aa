import type { IssueList } from "../../../../core/issues/issue-list.js";
import { refuse } from "../../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../../core/issues/wording.js";
import { Lines, type Reading } from "./lines.js";
import { readNodes, readSkeleton, type SmdNode, type SmdNodes } from "./skeleton.js";
import { readTriangles, type SmdMesh } from "./triangles.js";

export interface SmdFile {
  /** Each has a pose at the first frame. */
  readonly nodes: readonly SmdNode[];
  readonly frames: readonly number[];
  /** If it has the section `triangles`, even an empty one. */
  readonly mesh: SmdMesh | undefined;
}

function fillFirstFrame(nodes: readonly SmdNode[], first: number, issues: IssueList): void {
  const unposed = nodes.filter((node) => node.frames[0] !== first);
  for (const node of unposed) {
    node.frames.unshift(first);
    node.poses.unshift(0, 0, 0, 0, 0, 0);
  }
  if (unposed.length === 0) return;
  const bones = unposed.map((node) => node.name);
  const message = `The first frame has no pose for ${quoteAll(bones)}; the identity was used.`;
  issues.add("MISSING_POSE", message, { line: unposed[0].line, bone: bones[0], bones });
}

export function parseSmd(bytes: Uint8Array, reading: Reading): SmdFile {
  const { engine, issues } = reading;
  if (engine.compiler && bytes.subarray(0, 4).includes(0)) {
    issues.add("COMPILER_REJECTS", "The file is UTF-16, which the compiler cannot read. Save it as ASCII or UTF-8.");
  }
  const lines = new Lines(bytes, issues);
  const seen = new Set<string>();
  let nodes: SmdNodes | undefined;
  let frames: number[] | undefined;
  let mesh: SmdMesh | undefined;
  const nodesFor = (section: string): SmdNodes => nodes ?? lines.fail(`"nodes" must come before "${section}"`);
  while (lines.next()) {
    const section = lines.keyword;
    if (seen.has(section)) lines.fail(`there is a second ${quote(section)}`);
    seen.add(section);
    if (section === "version") {
      const version = lines.whole(1, "the version");
      if (version < 1 || version > 3) lines.fail(`version ${version} is not read`, "UNSUPPORTED_FORMAT");
    } else if (section === "nodes") nodes = readNodes(lines, reading);
    else if (section === "skeleton") frames = readSkeleton(lines, nodesFor(section), reading);
    else if (section === "triangles") mesh = readTriangles(lines, nodesFor(section), reading);
    else if (section === "vertexanimation") {
      issues.add("DATA_DROPPED", "The section vertexanimation was left out.", { line: lines.number });
      while (lines.nextIn(section));
    } else lines.fail(`expected version, nodes, skeleton or triangles, got ${quote(lines.text)}`);
  }
  if (seen.size === 0) refuse("MALFORMED_BODY", "The SMD file is empty.");
  if (!nodes || (!frames && !mesh)) {
    return lines.fail(`the file ends without "${nodes ? "skeleton" : "nodes"}", so it may be cut short`);
  }
  const listed = [...nodes.values()];
  const allFrames = frames?.length ? frames : [0];
  fillFirstFrame(listed, allFrames[0], issues);
  return { nodes: listed, frames: allFrames, mesh };
}
