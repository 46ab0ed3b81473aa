// Commands on a production character, from its file to their result. LARGE_RIG names a rig document to use.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH } from "../blender.js";
import { type CommandCost, commandCost, OLDER_PROGRAM, PROGRAM } from "../command.js";
import { generateRig, LARGE_CHARACTER } from "../generated-rig.js";
import { inMebibytes, type Row, rounded, type Wanted } from "../section.js";

export const ROWS = ["export", "passing", "failing", "max-error", "simplify"];
const MOST_TIMES_AS_LONG = 3;

const describe = ({ seconds, bytes }: CommandCost): string => `${rounded(seconds)} s, ${inMebibytes(bytes)}`;

function saved(name: string, text: string): string {
  writeFileSync(join(SCRATCH, name), text);
  return join(SCRATCH, name);
}

/** The same rig with Preserve Volume, which its linear export does not match. */
function withVolume(rig: string): string {
  const document = JSON.parse(readFileSync(rig, "utf8"));
  for (const mesh of document.meshes) mesh.modifier = { use_deform_preserve_volume: true };
  return saved("large-volume.json", JSON.stringify(document));
}

/** Runs the command in the older build too, if there is one. */
function rowAgainstOlder(what: string, args: string[], status = 0, ours = commandCost(PROGRAM, args, status)): Row {
  const row = { measure: `The large character: ${what}`, ours: describe(ours), peer: "", result: "" };
  if (!OLDER_PROGRAM) return row;
  const older = commandCost(OLDER_PROGRAM, args, status);
  const [speed, memory] = [older.seconds / ours.seconds, ours.bytes / older.bytes];
  return {
    ...row,
    peer: `the older build: ${describe(older)}`,
    result: `${speed.toFixed(1)}× as fast, in ${memory.toFixed(2)} of the memory`,
  };
}

function rowAgainstExport(what: string, args: string[], plain: CommandCost): Row {
  const ours = commandCost(PROGRAM, args);
  return {
    measure: `The large character: ${what}`,
    ours: describe(ours),
    peer: `its \`export\`: ${describe(plain)}`,
    result: `${(ours.seconds / plain.seconds).toFixed(1)}× as long`,
    goal: `${MOST_TIMES_AS_LONG}× at most`,
    met: ours.seconds <= MOST_TIMES_AS_LONG * plain.seconds,
  };
}

export default async function large(wanted: Wanted): Promise<Row[]> {
  const rig = process.env.LARGE_RIG ?? saved("large.json", generateRig(LARGE_CHARACTER));
  const [glb, other] = [join(SCRATCH, "large.glb"), join(SCRATCH, "other")];
  const plain = commandCost(PROGRAM, ["export", rig, "-o", glb]);
  const exporting = ["export", rig, "-o", `${other}.glb`];
  const rows: Row[] = [];
  if (wanted("export")) rows.push(rowAgainstOlder("`export`", exporting, 0, plain));
  if (wanted("passing")) rows.push(rowAgainstOlder("`verify`, passing", ["verify", rig, glb]));
  if (wanted("failing")) rows.push(rowAgainstOlder("`verify`, failing", ["verify", withVolume(rig), glb], 1));
  if (wanted("max-error")) {
    rows.push(rowAgainstExport("`export` with `max_error`", [...exporting, "--max-error", "0.001"], plain));
  }
  if (wanted("simplify")) {
    const args = ["simplify", rig, "--max-bones", "200", "--allow", "BOUND_EXCEEDED", "-o", `${other}.cbor`];
    rows.push(rowAgainstExport("`simplify` to 200 bones", args, plain));
  }
  return rows;
}
