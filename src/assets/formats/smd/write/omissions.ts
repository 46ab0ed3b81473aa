import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quoteAll } from "../../../../core/issues/wording.js";
import { createMatrix, isSameMatrix } from "../../../../core/math/matrix.js";
import { compose } from "../../../../core/math/transform.js";
import { objectNode, plainObjects, type Rig } from "../../../../core/model/rig.js";
import type { BakedScene } from "../../../bake/scene.js";

/** What a rig has and SMD files have no place for, whether or not it moves a vertex. */
export function reportSmdOmissions(rig: Rig, { nodes }: BakedScene, issues: IssueList): void {
  const report = (names: readonly string[], what: string): void => {
    if (names.length > 0) issues.add("DATA_DROPPED", `${what}: ${quoteAll(names, 5)}.`);
  };
  const written = new Set(nodes.map(({ source }) => source));
  const [a, b] = [createMatrix(), createMatrix()];
  report(
    rig.meshes.filter(({ shapeKeys }) => shapeKeys.length > 1).map(({ name }) => name),
    "An SMD holds no shape keys, so these meshes have their basis",
  );
  report(
    plainObjects(rig).flatMap((object) =>
      written.has(objectNode(rig.skeleton, object)) ? [] : rig.objects[object].name,
    ),
    "Objects that hang from no bone were left out",
  );
  report(
    nodes.filter(({ rest, posed }) => !isSameMatrix(compose(a, rest), compose(b, posed), 1e-5)).map(({ name }) => name),
    "A reference file holds the rest, so the document's pose of these bones was left out",
  );
}
