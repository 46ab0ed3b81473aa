// What the export's skeleton lacks, and weights that no clip would show to be wrong.
import type { IssueList } from "../../../core/issues/issue-list.js";
import { counted, quote, quoteAll, suggestion } from "../../../core/issues/wording.js";
import { sumOf } from "../../../core/math/lists.js";
import { NONE } from "../../../core/model/skeleton.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import { bonesOfJoints } from "../../pairing/joints/pair-joints.js";
import { VertexSignatures } from "../../pairing/meshes/vertex-signatures.js";
import type { Pairing } from "../../pairing/pairing.js";

function reportUnpaired({ source, files, jointOf, groups }: Pairing, issues: IssueList): void {
  const { skeleton } = source.rig;
  const paired = new Set(jointOf);
  const [ours, theirs] = [groups.flatMap(({ sources }) => sources), groups.flatMap(({ exports }) => exports)];
  const moving = weightedBones(files.rig, theirs);
  const strays = [...moving].filter((joint) => !paired.has(joint)).map((joint) => files.rig.skeleton.bones[joint].name);
  const weighted = weightedBones(source.rig, ours.length > 0 ? ours : source.rig.meshes);
  for (const isWeighted of [true, false]) {
    const bones = [...skeleton.inDocumentOrder]
      .filter((bone) => jointOf[bone] === NONE && weighted.has(bone) === isWeighted)
      .map((bone) => skeleton.bones[bone].name);
    if (bones.length === 0) continue;
    const what = counted(bones.length, isWeighted ? "weighted bone" : "unweighted bone");
    const hint =
      isWeighted && strays.length > 0 ? `${suggestion(bones[0], strays)} \`names\` pairs renamed bones.` : "";
    const details = { severity: isWeighted ? "error" : "warning", bone: bones[0], bones, count: bones.length } as const;
    issues.add("BONE_MISSING", `The export has no joint for ${what}: ${quoteAll(bones, 8)}.${hint}`, details);
  }
  if (strays.length === 0) return;
  const message = `The rig has no bone for the export's ${quoteAll(strays, 8)}. The vertices were still compared.`;
  issues.add("UNPAIRED_JOINT", message, { file: files.file, bones: strays, count: strays.length });
}

/** An exporter that keeps only the heaviest weights leaves more than this share on the right bones. */
const LEAST_SHARED_WEIGHT = 0.1;

/** At rest any weights give the same shape, so a file without clips has its weights compared with the rig's. */
function reportWeights(pairing: Pairing, issues: IssueList): void {
  const { source, exported, jointOf, meshes } = pairing;
  // A joint that the exporter added, as for a segment of a B-Bone, counts as its parent.
  const boneOf = bonesOfJoints(jointOf, pairing);
  for (const [joint, parent] of exported.rig.skeleton.parents.entries()) {
    if (boneOf[joint] === NONE && parent !== NONE) boneOf[joint] = boneOf[parent];
  }
  for (const { mesh, pairs } of meshes) {
    const theirs = new VertexSignatures(mesh, exported, (joint) => boneOf[joint]);
    for (const { source: own, own: vertices, partners } of pairs) {
      const ours = new VertexSignatures(own, source, (bone) => (jointOf[bone] === NONE ? NONE : bone));
      const differs = (vertex: number, at: number): boolean => {
        const [wanted, found] = [ours.influences(vertex), new Map(theirs.influences(vertices[at]))];
        const shared = sumOf(wanted, ([bone, share]) => Math.min(share, found.get(bone) ?? 0));
        return wanted.length > 0 && shared < LEAST_SHARED_WEIGHT;
      };
      const wrong = own.modifier?.usesGroups === false ? [] : [...new Set(partners.filter(differs))];
      if (wrong.length === 0) continue;
      const repeated = own.groupNames.find(
        (name, group) => own.groupBones[group] !== NONE && own.groupNames.indexOf(name) < group,
      );
      const what = mesh.modifier ? "follow other bones than in the rig" : "have no skin";
      const hint =
        repeated === undefined
          ? ""
          : ` It has several vertex groups named ${quote(repeated)}, of which an exporter may keep one. Merge them.`;
      const details = { mesh: own.name, vertex: wrong[0], vertices: wrong, count: wrong.length };
      const message = `In the export, ${counted(wrong.length, "vertex", "vertices")} of ${quote(own.name)} ${what}.${hint}`;
      issues.add("WEIGHT_MISMATCH", message, details);
    }
  }
}

export function reportJoints(pairing: Pairing, issues: IssueList): void {
  reportUnpaired(pairing, issues);
  if (pairing.clips.length === 0) reportWeights(pairing, issues);
}
