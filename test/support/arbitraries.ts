import fc from "fast-check";
import { INHERIT_SCALE_MODES } from "../../schemas/bone.js";
import { ROTATION_MODES } from "../../schemas/values.js";

/** Property tests run the same cases every time, unless RIGPROOF_SEED picks others. */
export const SEEDED = { seed: Number(process.env.RIGPROOF_SEED ?? 1), numRuns: 150 };

/** Spread evenly, where fc.double would crowd round zero. */
export const between = (low: number, high: number) =>
  fc.integer({ min: 0, max: 10_000 }).map((step) => low + ((high - low) * step) / 10_000);

export const triple = (low: number, high: number) =>
  fc.tuple(between(low, high), between(low, high), between(low, high));

const signedScale = fc.tuple(between(0.5, 2), fc.constantFrom(1, 1, 1, -1)).map(([size, sign]) => size * sign);
const direction = fc.tuple(triple(-1, 1), between(0.2, 1));

export const channels = fc.record({
  location: triple(-1, 1),
  scale: fc.tuple(signedScale, signedScale, signedScale),
  rotation_mode: fc.constantFrom(...ROTATION_MODES),
  rotation_euler: triple(-3, 3),
  rotation_quaternion: direction.map(([xyz, w]) => [w, ...xyz]),
  rotation_axis_angle: fc.tuple(between(-3, 3), direction).map(([angle, [[x, y], z]]) => [angle, x, y, z]),
});

const flags = fc.record({
  inherit_scale: fc.constantFrom(...INHERIT_SCALE_MODES),
  use_inherit_rotation: fc.boolean(),
  use_local_location: fc.boolean(),
  use_connect: fc.boolean(),
});

const rest = fc.record({ location: triple(-1, 1), rotation_euler: triple(-3, 3) });

/** A posed tree of bones named B0, B1, …, parents first, under every flag. */
export const posedBones = fc
  .array(fc.record({ pose: channels, flags, rest, parent: fc.nat() }), { minLength: 1, maxLength: 6 })
  .map((drawn) =>
    drawn.map(({ pose, flags, rest, parent }, index): any => ({
      name: `B${index}`,
      parent: index === 0 ? null : `B${parent % index}`,
      length: 0.5,
      rest,
      ...flags,
      ...pose,
    })),
  );
