// The types of what users write, which is looser than the canonical form that the schemas describe.
import type { z } from "zod";
import type { documentSchema } from "../../../schemas/document.js";
import type { givenPoseSchema } from "../../../schemas/poses.js";
import type { PackedWeights } from "../../../schemas/values.js";

/** Flat or in groups; in arrays or typed arrays. */
type Numbers = ArrayLike<number> | readonly ArrayLike<number>[];

type Weights =
  | readonly (readonly ArrayLike<number | string>[] | Readonly<Record<string, number | undefined>>)[]
  | {
      readonly counts: number | ArrayLike<number>;
      readonly groups: ArrayLike<number>;
      readonly values: ArrayLike<number>;
    };

/** Any text is taken where there are choices, since that is the type of a JSON file that was imported. */
type Written<Value> = Value extends Float32Array | Float64Array | Uint32Array
  ? Numbers
  : Value extends PackedWeights
    ? Weights
    : Value extends string
      ? Value | (string & {})
      : Value extends readonly number[]
        ? ArrayLike<number>
        : Value extends readonly (readonly number[])[]
          ? Numbers
          : Value extends readonly (infer Item)[]
            ? readonly Written<Item>[]
            : Value extends object
              ? WrittenFields<Value>
              : Value;

/** A list may also be an object that is keyed by name. */
type ByName<List> = List extends readonly (infer Item)[]
  ? Readonly<Record<string, Written<Omit<Item, "name">> & { readonly name?: string }>>
  : never;

type WrittenFields<Fields> = {
  readonly [Key in keyof Fields]:
    | Written<Fields[Key]>
    | (undefined extends Fields[Key] ? null : never)
    | (Key extends "bones" | KeyedByName<Fields> ? ByName<Fields[Key]> : never)
    | (Key extends "expected" ? Written<NonNullable<Fields[Key]> extends (infer Pose)[] ? Pose : never> : never);
};

/** A pose may key its objects and meshes by name, and a rig may not. */
type KeyedByName<Fields> = "armature" extends keyof Fields ? never : "objects" | "meshes";

type WithArmature = Written<z.input<typeof documentSchema>>;

/** A rig document, as docs/rig-document.md describes it. The armature's fields may also stand at the top. */
export type RigDocument = WithArmature | (Omit<WithArmature, "armature"> & WithArmature["armature"]);

/** One of the `poses` of `sample`. What it leaves out keeps the value that it has in the rig document. */
export type Pose = Written<z.input<typeof givenPoseSchema>>;
