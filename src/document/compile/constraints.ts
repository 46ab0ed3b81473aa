import { type BareRig, isLive } from "../../constraints/site.js";
import type { IssueList } from "../../issues/issue-list.js";
import { quote } from "../../issues/wording.js";
import type { Rig } from "../../model/rig.js";
import { bonePointer } from "../../model/skeleton.js";

export function compileConstraints({ skeleton }: BareRig, _issues: IssueList): Pick<Rig, "unmodelled"> {
  const unmodelled = skeleton.bones.flatMap(({ constraints = [] }, bone) =>
    constraints.flatMap((constraint, index) => {
      const pointer = `${bonePointer(skeleton, bone)}/constraints/${index}`;
      return isLive(constraint) ? [{ bone, feature: `the ${quote(constraint.type)} constraint`, pointer }] : [];
    }),
  );
  return { unmodelled };
}
