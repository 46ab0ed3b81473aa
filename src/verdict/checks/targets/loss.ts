// A loss is one feature of a rig that an engine cannot store, such as bone scale.
import type { EngineProfile } from "../../../../schemas/targets.js";
import type { Code } from "../../../core/issues/codes.js";
import type { IssueDetails } from "../../../core/issues/issue-list.js";
import type { Rig } from "../../../core/model/rig.js";
import type { Posed } from "../../../runtime/compare/pose-differences.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import type { Stages } from "../../diagnose/mistakes/mistake.js";

export interface TargetCheck {
  readonly rig: Rig;
  /** For an export, the bones that are its skeleton. Its other nodes are no bones to an engine. */
  readonly joints?: ReadonlySet<number>;
  readonly profile: EngineProfile;
  /** The engine's name, or nothing if only limits were given. */
  readonly engine: string | undefined;
  readonly tolerances: Tolerances;
  /** The length of the rig's unit in that of the tolerances. */
  readonly scale: number;
  /** An SMD's names are checked as it is read, line by line. */
  readonly isSmd?: boolean;
}

export interface Loss {
  readonly code: Code;
  /** What the engine would do to the rig. */
  readonly stages: Stages;
  /** For a loss that depends on the pose: looks at one, and says whether the engine cannot hold it. */
  occursIn?(posed: Posed): boolean;
  /** Asked after every pose has been seen. `severity` is an error if anything went further than the tolerance. */
  finding(severity: "error" | "warning"): IssueDetails & { readonly message: string };
}
