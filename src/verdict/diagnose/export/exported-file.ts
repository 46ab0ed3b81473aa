import { inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment, Motion } from "../../../core/model/motion.js";
import { matrixDistance } from "../../../runtime/compare/differences.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { clipFrameOf, type PairedClip } from "../../pairing/clips/clip-frames.js";
import type { PairedMesh } from "../../pairing/meshes/pair-vertices.js";
import type { Pairing } from "../../pairing/pairing.js";
import { type BindSystem, bindSystemOf } from "./bind-system.js";

/** The export, for the detectors that read their evidence from the file itself. */
export class ExportedFile {
  /** The format's name. */
  readonly format: string;
  /** The program that wrote the file last, as it names itself, or "". */
  readonly generator: string;
  readonly system: BindSystem;
  readonly #player: Evaluator;
  readonly #clips: ReadonlyMap<Motion | undefined, PairedClip>;

  constructor(
    readonly pairing: Pairing,
    readonly tolerance: number,
  ) {
    this.format = pairing.files.format.name;
    this.generator = pairing.files.generator ?? "";
    this.system = bindSystemOf(pairing);
    this.#player = new Evaluator(pairing.exported.rig);
    this.#clips = new Map(pairing.clips.map((paired) => [paired.motion, paired]));
  }

  get isFromBlender(): boolean {
    return this.generator.includes("Blender");
  }

  clipOf(motion: Motion | undefined): PairedClip | undefined {
    return this.#clips.get(motion);
  }

  /** Poses the export as it is at a moment of the source. The result lasts until the next call. */
  play({ motion, frame = 0 }: Moment): Evaluator {
    const paired = this.clipOf(motion);
    this.#player.evaluate(paired ? { motion: paired.clip, frame: clipFrameOf(paired, frame) } : {});
    return this.#player;
  }

  /** The exported meshes that hold vertices of one of the source's. */
  exportsOf({ index }: Mesh): PairedMesh[] {
    return this.pairing.meshes.filter(({ pairs }) => pairs.some(({ source }) => source.index === index));
  }

  /** Whether two placements in the world are the same, to within the tolerance. */
  isSamePlace(a: Mat4, b: Mat4): boolean {
    return matrixDistance(a, b, 1, this.pairing.tolerances.rotationRadius) <= this.tolerance;
  }

  /** Where the export's node puts one of the source's meshes at a moment. It ignores any skin. */
  placeOf(mesh: Mesh, moment: Moment): Mat4 {
    const [{ mesh: exported, toWorld }] = this.exportsOf(mesh);
    const toExported = product(inverseOf(toWorld), this.pairing.source.meshToWorld(mesh));
    return product(this.system.exportToWorld, this.play(moment).pose.objectToWorld.at[exported.object], toExported);
  }

  /** Whether a clip has a key on every frame in some track, as it has when the exporter sampled the action. */
  isSampled(motion: Motion): boolean {
    const clip = this.clipOf(motion)?.clip;
    const frames = Math.floor(motion.lastFrame - motion.firstFrame);
    return clip?.kind === "clip" && clip.tracks.some(({ seconds }) => seconds.length > frames);
  }
}
