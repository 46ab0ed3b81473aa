import type { SpaceName } from "../../../../schemas/expected.js";
import type { FrameState, Pose } from "../../../core/model/frame.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Reference } from "../../../core/model/reference.js";
import type { Rig } from "../../../core/model/rig.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { placeObjects } from "../../../runtime/pose/object.js";
import { type SkinnedMesh, Skinner } from "../../../runtime/skin/skinner.js";
import type { Evaluation, Posing, SkinJob, Skinning, Stages } from "./mistake.js";
import { copyPose } from "./pose-edits.js";

/** An evaluator that makes mistakes on purpose. Within a stage they are made in the order given. */
export class Replay implements Evaluation {
  readonly rig: Rig;
  readonly state: FrameState;
  readonly pose: Pose;
  readonly #evaluator: Evaluator;
  /** The state as the motion left it, before any mistake changed it. */
  readonly #animated: { readonly channels: Float64Array; readonly bases: Float64Array };
  #posing: Posing = (moment) => this.#poseAt(moment);
  #skinning: Skinning = (job) => this.#skinAsBlender(job);
  readonly #skinners = new WeakMap<Mesh, Skinner>();

  constructor(
    rig: Rig,
    private readonly mistakes: readonly Stages[],
  ) {
    this.rig = mistakes.reduce((varied, mistake) => mistake.rig?.(varied) ?? varied, rig);
    this.#evaluator = new Evaluator(this.rig);
    this.state = this.#evaluator.state;
    this.pose = this.#evaluator.pose;
    this.#animated = { channels: this.state.channels.slice(), bases: this.state.bases.data.slice() };
    for (const { between, skin } of mistakes) {
      this.#posing = between?.(this.#posing, this) ?? this.#posing;
      this.#skinning = skin?.(this.#skinning) ?? this.#skinning;
    }
  }

  evaluate({ motion, frame }: Moment): void {
    if (!motion) this.#posing({});
    else this.#posing({ motion, frame: this.mistakes.reduce((at, made) => made.frame?.(at, motion) ?? at, frame) });
    for (const mistake of this.mistakes) mistake.placement?.(this);
  }

  /** In place of `evaluate`, for mistakes that leave the bones' poses alone: takes the pose that another has solved. */
  takePose(other: Evaluation): void {
    const { channels, bases, ...settings } = other.state;
    Object.assign(this.state, settings);
    this.state.channels.set(channels);
    this.state.bases.data.set(bases.data);
    copyPose(other, this.pose);
    for (const mistake of this.mistakes) mistake.placement?.(this);
  }

  skin(mesh: number, space: SpaceName, withNormals = false): SkinnedMesh {
    const { rig, pose } = this;
    return this.#skinning({ rig, mesh: rig.meshes[mesh], pose, space, withNormals });
  }

  undo(reference: Reference): Reference {
    return this.mistakes.reduce((undone, mistake) => mistake.undo?.(undone, this.rig) ?? undone, reference);
  }

  #skinAsBlender({ rig, mesh, pose, space, withNormals }: SkinJob): SkinnedMesh {
    const skinner = this.#skinners.get(mesh) ?? new Skinner(rig, mesh);
    this.#skinners.set(mesh, skinner);
    return skinner.skin(this.state, pose, space, withNormals);
  }

  #poseAt(moment: Moment): void {
    const { rig, state, pose, mistakes } = this;
    // A motion writes only what it keys, so what a mistake wrote at the last frame has to go.
    state.channels.set(this.#animated.channels);
    state.bases.data.set(this.#animated.bases);
    this.#evaluator.animate(moment);
    this.#animated.channels.set(state.channels);
    this.#animated.bases.set(state.bases.data);
    for (const mistake of mistakes) mistake.channels?.(this, moment);
    this.#evaluator.solve();

    for (const mistake of mistakes) mistake.bones?.(this);
    if (mistakes.some((mistake) => mistake.bones)) placeObjects(pose, rig, state);
  }
}
