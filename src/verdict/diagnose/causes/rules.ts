// Mistakes that leave out one of Blender's rules for posing a bone.
import type { Bone } from "../../../../schemas/bone.js";
import { compileConstraints } from "../../../assets/document/compile/constraints.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import type { Rig } from "../../../core/model/rig.js";
import { rulesFor } from "../../../core/model/rules.js";
import type { Skeleton } from "../../../core/model/skeleton.js";
import { naming } from "../fault.js";
import { type Mistake, rare } from "../mistakes/mistake.js";
import { withSkeleton } from "../mistakes/pose-edits.js";
import type { RigDetectors } from "../search/detector.js";

const MOST_CONSTRAINT_TYPES = 8;

const disconnected: Mistake = {
  rig: (rig) => withSkeleton(rig, { isConnected: new Uint8Array(rig.skeleton.count) }),
  describe: naming("bones", "Connected bones were moved by their location, which Blender ignores."),
};

/** Before 2.81 a bone inherited all of its parent's scale or, by the legacy rule, none. */
const before281: Mistake = {
  rig(rig) {
    const inheritScale = rig.skeleton.inheritScale.map((mode) => (mode === "NONE" ? "NONE_LEGACY" : mode));
    return { ...withSkeleton(rig, { inheritScale }), rules: { ...rig.rules, scaleOutsideRest: true } };
  },
  describe: naming("bones", "Scale is inherited as in Blender before 2.81.", { before: "2.81" }),
};

const before4: Mistake = {
  rig: (rig) => ({ ...rig, rules: { ...rulesFor("3.6"), scaleOutsideRest: rig.rules.scaleOutsideRest } }),
  describe: naming("meshes", "Preserve Volume treats scale as in Blender before 4.0.", { before: "4.0" }),
};

/** One mistake for each set of the flags that some bone uses. */
function flagsIgnored({ inheritsRotation, inheritScale, hasLocalLocation, count }: Skeleton): Mistake[] {
  const on = new Uint8Array(count).fill(1);
  const flags: [name: string, isUsed: boolean, cleared: Partial<Skeleton>][] = [
    ["use_inherit_rotation", inheritsRotation.includes(0), { inheritsRotation: on }],
    ["inherit_scale", inheritScale.some((mode) => mode !== "FULL"), { inheritScale: inheritScale.map(() => "FULL") }],
    ["use_local_location", hasLocalLocation.includes(0), { hasLocalLocation: on }],
  ];
  const used = flags.filter(([, isUsed]) => isUsed);
  return Array.from({ length: 2 ** used.length - 1 }, (_, index): Mistake => {
    const some = used.filter((_, bit) => ((index + 1) >> bit) & 1);
    const names = some.map(([name]) => name);
    return {
      rare: some.length < used.length,
      rig: (rig) => some.reduce((varied, [, , cleared]) => withSkeleton(varied, cleared), rig),
      describe: naming("bones", `The bones were posed without regard to ${names.join(" and ")}.`, { flags: names }),
    };
  });
}

const unconstrained: Mistake = {
  rig: (rig) => ({ ...rig, schedule: undefined }),
  describe: naming("bones", "The bones were posed without their constraints."),
};

function withoutType(type: string): Mistake {
  const muted = (bone: Bone): Bone => ({
    ...bone,
    constraints: bone.constraints?.map((one) => (one.type === type ? { ...one, mute: true } : one)),
  });
  const rig = (given: Rig): Rig => {
    const varied = withSkeleton(given, { bones: given.skeleton.bones.map(muted) });
    return { ...varied, schedule: compileConstraints(varied, new IssueList()).schedule };
  };
  return rare({ rig, describe: naming("bones", `The bones were posed without their ${type} constraints.`, { type }) });
}

export const RULES: RigDetectors = {
  CONNECTED_LOCATION_APPLIED: ({ rig }) => (rig.skeleton.isConnected.includes(1) ? [disconnected] : []),
  OLD_BLENDER_RULES: ({ rig: { rules } }) => [
    ...(rules.scaleOutsideRest ? [] : [before281]),
    ...(rules.separateVolumeScale ? [] : [before4]),
  ],
  INHERIT_FLAGS_IGNORED: ({ rig }) => flagsIgnored(rig.skeleton),
  CONSTRAINTS_IGNORED({ rig }) {
    if (!rig.schedule) return [];
    const types = new Set(rig.skeleton.bones.flatMap(({ constraints = [] }) => constraints.map(({ type }) => type)));
    const solversFirst = [...types].sort((a, b) => Number(b.endsWith("IK")) - Number(a.endsWith("IK")));
    return [unconstrained, ...(types.size > 1 ? solversFirst.slice(0, MOST_CONSTRAINT_TYPES).map(withoutType) : [])];
  },
};
