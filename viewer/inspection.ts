// One source on the page: it joins the findings, the timeline, the bones and the 3D view.
import { messageOf } from "./data/format.js";
import type { DrawnPose, PoseSource, Subject } from "./data/source.js";
import { isOfTake, type Place, type Take, takeAt, worstFirst } from "./data/takes.js";
import { openingPlace } from "./data/verdict.js";
import { type Highlight, highlightOf, highlightOfPose, NO_HIGHLIGHT, type Reported, worstVertex } from "./highlight.js";
import { Playhead } from "./player.js";
import { BonePanel } from "./ui/bone-panel.js";
import { byId, fill, prose } from "./ui/dom.js";
import { showFindings, showVerdict, unmarkFinding } from "./ui/findings.js";
import { showTab } from "./ui/tabs.js";
import { connectTimeline } from "./ui/timeline.js";
import type { Viewport } from "./ui/viewport.js";

const NO_TAKE: Take = { frames: [], tolerance: 0 };

export interface Setting {
  /** There is none without WebGL. */
  readonly viewport?: Viewport;
  /** Where to open, with the camera left as it is. By default it opens at the worst place. */
  readonly place?: Place;
  readonly onMove?: (place: Place) => void;
  /** Adds entries to the option `allow`. A page that cannot check again has none. */
  readonly onAllow?: (entries: string) => void;
}

/** What the user has chosen. A finding holds for its own action, and its figure for its own frame. */
interface Choice {
  readonly highlight: Highlight;
  readonly take?: Take;
  readonly frame?: number;
}

export class Inspection {
  readonly player: Playhead;
  readonly #subject: Subject;
  readonly #updateTimeline: () => void;
  readonly #bones: BonePanel;
  #choice?: Choice;

  constructor(
    source: PoseSource,
    private readonly setting: Setting,
  ) {
    const { subject } = source;
    const { title, model, report, takes, checked, note = "" } = subject;
    const { viewport, place, onAllow } = setting;
    this.#subject = subject;
    this.player = new Playhead(source, worstFirst(takes, report)[0] ?? NO_TAKE);
    this.player.onChange = () => this.#update();
    this.#updateTimeline = connectTimeline(this.player, subject);
    this.#bones = new BonePanel(model, (bone) => this.selectBone(bone));
    if (viewport) {
      viewport.setSource(source, place !== undefined);
      viewport.onPick = (bone) => {
        this.selectBone(bone);
        if (bone !== undefined) showTab("bones");
      };
    }

    showVerdict(subject);
    showFindings(report, (finding) => this.#visit(finding), onAllow);
    showTab("findings");
    document.title = `${title} · rigproof`;
    fill(byId("note"), prose(note));
    byId("timeline").hidden = takes.length === 0;
    byId("ghost-name").textContent = checked === "pair" ? "ghost of the export" : "ghost of expected";
    byId("pose-retry").onclick = () => this.player.seek(this.player.take, this.player.frame);

    // The action may have been renamed or removed since.
    const opening = place && takes.some((take) => isOfTake(place, take)) ? place : openingPlace(report);
    this.player.seek((opening && takeAt(takes, opening)) ?? this.player.take, opening?.frame);
  }

  /** With none, the marker returns to the worst vertex. */
  selectBone(bone: number | undefined): void {
    unmarkFinding();
    this.#choose(bone === undefined ? undefined : { highlight: { ...NO_HIGHLIGHT, bones: [bone] } });
    this.#update();
  }

  #choose(choice: Choice | undefined): void {
    this.#choice = choice;
    this.#bones.select(choice?.highlight.bones[0]);
  }

  /** A distance that names no action was found in the still pose. Any other finding holds wherever the page is. */
  #visit(finding: Reported): void {
    const { model, takes } = this.#subject;
    const hasMoment = finding.action !== undefined || finding.error !== undefined;
    const take = hasMoment ? takeAt(takes, finding) : undefined;
    this.#choose({ highlight: highlightOf(model, finding), take, frame: finding.frame });
    if (take) this.player.seek(take, finding.frame);
    else this.#update();
    byId("viewport").scrollIntoView({ block: "nearest" });
  }

  #highlightIn(pose: DrawnPose): Highlight {
    const { take, frame = 0 } = this.player;
    if (!this.#choice) return highlightOfPose(this.#subject.model, this.#subject.report, take, frame, pose);
    const { highlight, frame: own = frame } = this.#choice;
    return own === frame || take.action === undefined ? highlight : { ...highlight, figure: undefined };
  }

  #update(): void {
    const { pose, take, frame, isLoading, failure } = this.player;
    const { viewport, onMove } = this.setting;
    if (this.#choice?.take && this.#choice.take !== take) {
      unmarkFinding();
      this.#choose(undefined);
    }
    onMove?.({ armature: take.armature, action: take.action, clip: take.summary?.clip, frame });
    this.#updateTimeline();
    this.#bones.showMatrices(pose);
    byId("viewport").ariaBusy = String(isLoading);
    byId("pose-status").textContent = isLoading ? "Posing…" : pose ? "" : this.#whyNoPose();
    byId("pose-retry").hidden = failure === undefined;
    if (!pose) {
      if (!isLoading) viewport?.show(undefined);
      return;
    }
    const { size, unit } = this.#subject.report;
    const scale = worstVertex(pose).error < 0 ? undefined : { tolerance: take.tolerance, size };
    viewport?.show({ take, pose, scale, unit, highlight: this.#highlightIn(pose), chosen: this.#choice?.highlight });
  }

  #whyNoPose(): string {
    const { failure, take } = this.player;
    if (failure !== undefined) return messageOf(failure);
    return take === NO_TAKE ? "" : "This file holds no frame of this action.";
  }
}
