import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quoteAll } from "../../../../core/issues/wording.js";
import type { Rig } from "../../../../core/model/rig.js";
import type { BakedMesh, BakedScene } from "../../../bake/scene.js";

const OMITTED = { textures: "textures", uv_maps: "UV maps after the first", colors: "vertex colours" } as const;

/** What the source has and a GLB made from a rig document lacks. */
export function reportGlbOmissions(_: Rig, scene: BakedScene, issues: IssueList): void {
  const meshes = scene.meshes.filter(({ positions }) => positions.length > 0);
  const lostBy = ({ materials, omitted = [] }: BakedMesh): string[] => [
    ...(materials?.some(Boolean) ? ["material settings"] : []),
    ...omitted.map((what) => OMITTED[what]),
  ];
  const plain = meshes.filter((mesh) => lostBy(mesh).length > 0);
  if (plain.length > 0) {
    const names = plain.map(({ name }) => name);
    const lost = new Intl.ListFormat("en-GB").format(new Set(plain.flatMap(lostBy)));
    const message = `The export lacks the ${lost} of ${quoteAll(names, 3)}. To keep them, give \`export\` the .blend file.`;
    issues.add("MATERIALS_DROPPED", message, { mesh: names[0], scope: names });
  }
}
