import { z } from "zod";
import { UNIT_SYSTEMS } from "../src/core/issues/lengths.js";
import { AXES_PRESETS, parseAxes } from "../src/core/math/coordinate-axes.js";
import { expectedPoseSchema } from "./expected.js";
import { actionSchema, clipSchema } from "./motion.js";
import { armatureSchema, meshSchema, objectSchema } from "./objects.js";
import { boneReferenceSchema, spelled } from "./values.js";

/** The newest version of the rig document that this release reads, and the one that it writes. */
export const FORMAT = 1;

const PRESETS = [...AXES_PRESETS.keys()].join(", ");

export const axesSchema = z
  .string()
  .refine((text) => parseAxes(text) !== undefined, `expected three signed axes such as x,-z,y, or one of ${PRESETS}`)
  .describe(`Where Blender's +X, +Y and +Z lie: three signed axes such as \`x,-z,y\`, or one of ${PRESETS}.`);

const omissionSchema = z.object({
  kind: z.enum(["PYTHON_DRIVER", "ANIMATION", "GEOMETRY", "SHAPE_KEY", "MISSING_DATA", "NEWER_FILE"]),
  name: z.string().describe("The object, bone, shape key or file that it concerns."),
  reason: z.string().describe("A sentence that says what is missing."),
});
export type Omission = z.output<typeof omissionSchema>;

export const documentSchema = z.object({
  format: z.int().min(1).optional(),
  blender_version: z
    .string()
    .regex(/^\D{0,10}\d+\.\d+/, 'expected a version such as "4.3.2"')
    .optional()
    .describe("Picks that version's rules. Default: today's."),
  fps: z.number().positive().optional().describe("Default: 24."),
  scene: z
    .object({ frame_start: z.number(), frame_end: z.number(), frame_current: z.number() })
    .optional()
    .describe("Blender's playback range, and the frame of the still pose."),
  unit_scale: z
    .number()
    .positive()
    .optional()
    .describe("The scene's Unit Scale, in metres. Blender's FBX exporter applies it, and its glTF exporter does not."),
  unit_system: z.enum(UNIT_SYSTEMS).optional().describe("How a report words its distances. Default: `METRIC`."),
  conventions: z
    .object({
      matrix_order: z.enum(["row", "column"]).optional().describe("Default: told from where the translations sit."),
      quaternion_order: z.enum(["wxyz", "xyzw"]).optional(),
      axes: axesSchema.optional(),
      meters_per_unit: z.number().positive().optional(),
    })
    .optional(),
  armature: armatureSchema,
  meshes: z.array(meshSchema).optional(),
  objects: z.array(objectSchema).optional().describe("Props, attachment points and constraint targets."),
  actions: z.array(actionSchema).optional(),
  clips: z.array(clipSchema).optional(),
  expected: spelled(z.array(expectedPoseSchema), "one-or-many").optional().describe("Poses to check."),
  joints: z
    .array(boneReferenceSchema.nullable())
    .optional()
    .describe("In a part for `merge`: for each of its bones, the rig's bone that it pairs with, or `null`."),
  left_out: z.array(z.string()).optional().describe("What the document's maker could not carry; each is reported."),
  omissions: z
    .array(omissionSchema)
    .optional()
    .describe("What shapes or moves the character in Blender and is not in the document, so cannot be checked."),
  verification: z.unknown().optional().describe("Ignored, so that a reply can be posted again."),
});

/** A document in its one canonical spelling: matrices as rows, quaternions w first, bulk numbers in typed arrays. */
export type RigDocument = z.output<typeof documentSchema>;
