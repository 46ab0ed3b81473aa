import type { IssueList } from "../../../../core/issues/issue-list.js";
import { quote, quoteAll } from "../../../../core/issues/wording.js";
import type { Rig } from "../../../../core/model/rig.js";
import type { BakedMesh, BakedScene } from "../../../bake/scene.js";
import { mostInfluences } from "../../../bake/weights.js";

const OMITTED = { textures: "textures", uv_maps: "UV maps after the first", colors: "vertex colours" } as const;
/** Most engines read only a glTF's first set of weights. */
const WEIGHTS_A_SET = 4;

/** What the source has and a GLB made from a rig document lacks, and what it holds that engines may not play. */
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
    const message = `The export lacks the ${lost} of ${quoteAll(names, 3)}. To keep them, export from Blender and correct that file with \`repair\`.`;
    issues.add("MATERIALS_DROPPED", message, { mesh: names[0], scope: names });
  }
  for (const { name, skin } of meshes) {
    const most = skin ? mostInfluences(skin) : 0;
    const message = `${quote(name)} has up to ${most} weights on a vertex, and most engines play only ${WEIGHTS_A_SET}. For those, export with \`max_influences=${WEIGHTS_A_SET}\`.`;
    if (most > WEIGHTS_A_SET) issues.add("TOO_MANY_INFLUENCES", message, { severity: "warning", mesh: name });
  }
}
