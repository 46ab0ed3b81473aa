// The pairing has already reproduced this mistake: it found the export in the mesh without these modifiers.
import type { StackEntry } from "../../../../schemas/objects.js";
import type { Cause } from "../../../../schemas/report.js";
import { CAUSES } from "../../../core/issues/causes.js";
import type { Code } from "../../../core/issues/codes.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { momentDetails } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";

/** What one mesh lost, and the code of the issue that reports it. */
export interface ModifierLoss {
  readonly code: Code;
  readonly mesh: Mesh;
  readonly modifiers: readonly StackEntry[];
  /** Whether the export has the shape that the modifiers give at rest, and lacks only what they do in motion. */
  readonly wasApplied: boolean;
  readonly error: number;
  readonly moment: Moment;
  readonly vertex?: number;
}

/** `keepsShapeKeys` is set if the exporter's Apply Modifiers would cost some mesh its shape keys. */
function fixOf({ mesh, modifiers, wasApplied }: ModifierLoss, keepsShapeKeys: boolean): string {
  if (modifiers.every(({ type }) => type === "ARMATURE"))
    return "An engine skins a mesh once. Remove the extra Armature modifier.";
  if (wasApplied) {
    return modifiers.some(({ stage }) => stage === "AFTER")
      ? "An engine skins last. Move the modifier above the Armature modifier and apply it, or bake its effect into shape keys."
      : "An engine cannot run a modifier. Bake its effect into shape keys or bones.";
  }
  if (mesh.shapeKeys.length > 1)
    return "Apply the modifier to each shape key in Blender. The exporter's Apply Modifiers would drop the shape keys.";
  return keepsShapeKeys ? "Apply the modifier in Blender before exporting." : CAUSES.MODIFIERS_NOT_APPLIED.fix;
}

/** Where the meshes need different fixes, each fix names its own. */
function fixesOf(losses: readonly ModifierLoss[]): string {
  const keepsShapeKeys = losses.some(({ mesh }) => mesh.shapeKeys.length > 1);
  const fixes = losses.map((loss) => fixOf(loss, keepsShapeKeys));
  const distinct = [...new Set(fixes)];
  const meshesOf = (fix: string): string[] => losses.flatMap(({ mesh }, at) => (fixes[at] === fix ? mesh.name : []));
  return distinct.length > 1 ? distinct.map((fix) => `For ${quoteAll(meshesOf(fix), 3)}: ${fix}`).join(" ") : fixes[0];
}

export function modifiersNotApplied(losses: readonly ModifierLoss[]): Omit<Cause, "residual">[] {
  if (losses.length === 0) return [];
  const worst = losses.reduce((a, b) => (b.error > a.error ? b : a));
  const namesOf = ({ modifiers }: ModifierLoss): string[] => modifiers.map(({ name }) => name);
  const describe = (loss: ModifierLoss): string => `${quoteAll(namesOf(loss), 5)} on ${quote(loss.mesh.name)}`;
  const listed =
    losses.slice(0, 5).map(describe).join("; ") + (losses.length > 5 ? `; and ${losses.length - 5} more meshes` : "");
  return [
    {
      code: "MODIFIERS_NOT_APPLIED",
      message: `Blender shapes the mesh with modifiers that the export lacks: ${listed}.`,
      fix: fixesOf(losses),
      error: worst.error,
      ...momentDetails(worst.moment),
      mesh: worst.mesh.name,
      vertex: worst.vertex,
      details: {
        meshes: losses.slice(0, 100).map(({ mesh }) => mesh.name),
        modifiers: [...new Set(losses.flatMap(namesOf))].slice(0, 100),
      },
    },
  ];
}
