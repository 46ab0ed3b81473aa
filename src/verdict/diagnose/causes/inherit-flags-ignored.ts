import type { Skeleton } from "../../../core/model/skeleton.js";
import type { RigDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

interface Flag {
  readonly name: string;
  isUsed(skeleton: Skeleton): boolean;
  cleared(skeleton: Skeleton): Partial<Skeleton>;
}

const FLAGS: Flag[] = [
  {
    name: "use_inherit_rotation",
    isUsed: ({ inheritsRotation }) => inheritsRotation.includes(0),
    cleared: ({ count }) => ({ inheritsRotation: new Uint8Array(count).fill(1) }),
  },
  {
    name: "inherit_scale",
    isUsed: ({ inheritScale }) => inheritScale.some((mode) => mode !== "FULL"),
    cleared: ({ inheritScale }) => ({ inheritScale: inheritScale.map(() => "FULL") }),
  },
  {
    name: "use_local_location",
    isUsed: ({ hasLocalLocation }) => hasLocalLocation.includes(0),
    cleared: ({ count }) => ({ hasLocalLocation: new Uint8Array(count).fill(1) }),
  },
];

function ignoring(ignored: readonly Flag[], rare: boolean): Mistake {
  const flags = ignored.map(({ name }) => name);
  return {
    rare,
    rig: (rig) => ({
      ...rig,
      skeleton: Object.assign({ ...rig.skeleton }, ...ignored.map((flag) => flag.cleared(rig.skeleton))),
    }),
    describe: naming("bones", `The bones were posed without regard to ${flags.join(" and ")}.`, { flags }),
  };
}

export const inheritFlagsIgnored: RigDetector = {
  code: "INHERIT_FLAGS_IGNORED",
  propose({ rig }) {
    const used = FLAGS.filter((flag) => flag.isUsed(rig.skeleton));
    const subsets = Array.from({ length: 2 ** used.length - 1 }, (_, less) =>
      used.filter((_, i) => ((less + 1) >> i) & 1),
    );
    return subsets.map((some) => ignoring(some, some.length < used.length));
  },
};
