import { describe, expect, it } from "vitest";
import { refuse } from "../../src/core/issues/refusal.js";
import { verify } from "../../src/index.js";
import { PoseCache } from "../../viewer/data/pose-cache.js";
import { recordSnapshot, snapshotSource } from "../../viewer/data/snapshot.js";
import { EMPTY_MODEL, modelOf } from "../../viewer/data/source.js";
import { nearestIndex, takesOf, worstFirst } from "../../viewer/data/takes.js";
import { worstMoment } from "../../viewer/data/verdict.js";
import { HEAT_STOPS, NOT_COMPARED, WITHIN_TOLERANCE } from "../../viewer/scene/heat.js";
import { boneAt } from "../support/rigs.js";
import { slider } from "../support/viewer-rigs.js";

const MiB = 2 ** 20;
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Its poses are their own frame numbers, and each counts as just under 1 MiB. */
function sourceOf(takes: any[], issues: any[] = []) {
  const asked: number[][] = [];
  const model = {
    ...EMPTY_MODEL,
    meshes: [{ name: "Body", vertex_count: 37_400, missing_triangles: new Uint32Array() }],
  };
  const source: any = {
    subject: { title: "", model, takes, report: { issues, causes: [] } },
    poses: async (_take: unknown, frames: number[]) => {
      asked.push(frames);
      return frames.map((frame) => ({ frame, meshes: [] }));
    },
  };
  return { source, asked };
}

const takeOf = (action: string, count: number, error: number, worst_frame: number) => ({
  action,
  frames: range(count),
  summary: { error, worst_frame },
});

describe("the model", () => {
  it("finds a parent by name, by id or by position", () => {
    const parents = (bones: object[]) => modelOf([{ bones, meshes: [] } as any]).bones.map(({ parent }) => parent);
    expect(parents([boneAt("B", 1, { parent: "__proto__" }), boneAt("__proto__", 0, { parent: "" })])).toEqual([1, -1]);
    expect(parents([boneAt("A", 0, { id: 1, parent: -1 }), boneAt("B", 1, { id: 0, parent: 1 })])).toEqual([-1, 0]);
    expect(parents([boneAt("A", 0, { parent: 1 }), boneAt("B", 1, { parent: null })])).toEqual([1, -1]);
  });
});

describe("takes", () => {
  const sliding = (last_frame: number): any => [{ actions: [{ name: "Slide", first_frame: 0, last_frame }] }];

  it("have each whole frame, and those that an issue names", () => {
    const report: any = { issues: [{ action: "Slide", frame: 1.5 }], causes: [] };
    const takes = takesOf(sliding(2.25), report);
    expect(takes.map(({ frames }) => frames)).toEqual([[0, 1, 1.5, 2, 2.25], [0]]);
  });

  it("stay few for an endless action", () => {
    expect(takesOf(sliding(1e9), { issues: [], causes: [] } as any)[0].frames).toHaveLength(10_001);
  });

  it("start with the document's own pose when that is what differs", async () => {
    const rig = { ...slider(), expected: [{ bones: [{ name: "Slider", head: [0, 0, 3] }] }] };
    const report = await verify(rig);
    expect(worstFirst(takesOf(sliding(10), report), report).map(({ action }) => action)).toEqual([undefined, "Slide"]);
  });

  it("give the nearest frame", () => {
    expect([-5, 1.4, 1.6, 7, 99].map((frame) => nearestIndex([1, 2, 10], frame))).toEqual([0, 0, 1, 2, 2]);
  });
});

it("the worst moment is an action's, where a difference has grown past the bone that an issue names", () => {
  const issues: any = [{ code: "POSE_MISMATCH", severity: "error", action: "Walk", frame: 2, error: 1 }];
  const actions = (error: number): any => [{ name: "Walk", matches: false, worst_frame: 9, error }];
  expect(worstMoment({ issues, actions: actions(3) })).toEqual({ action: "Walk", frame: 9, error: 3 });
  expect(worstMoment({ issues, actions: actions(1) })).toBe(issues[0]);
});

describe("a snapshot", () => {
  it("keeps the worst frames and those of issues within its size", async () => {
    const takes = [takeOf("Long", 1000, 2, 777), takeOf("Short", 2, 1, 1)];
    const { source } = sourceOf(takes, [{ action: "Long", frame: 5 }]);
    const recorded = snapshotSource(await recordSnapshot(source, 7 * MiB));
    const [long, short] = recorded.subject.takes;
    expect([long.frames, short.frames]).toEqual([[0, 5, 500, 777, 999], range(2)]);
    expect(await recorded.poses(long, [777])).toEqual([{ frame: 777, meshes: [] }]);
    expect(recorded.subject.note).toContain("7 of 1002 frames");
  });

  it("keeps the worst frame's skeleton when the meshes do not fit", async () => {
    const { source } = sourceOf([takeOf("Mild", 9, 1, 2), takeOf("Bad", 9, 5, 3)]);
    const { subject, poses } = await recordSnapshot(source, MiB / 2);
    expect(poses).toEqual([[], [{ frame: 3, meshes: [] }]]);
    expect(subject.model.meshes).toEqual([]);
    expect(subject.note).toContain("meshes are too large");
  });

  it("says why an action could not be posed", async () => {
    const { source } = sourceOf([takeOf("Huge", 3, 1, 0)]);
    source.poses = async () => refuse("NON_FINITE", "It overflows.");
    expect((await recordSnapshot(source)).subject.note).toContain("It overflows.");
  });
});

describe("the cache of poses", () => {
  it("asks for one batch at a time, and drops the one used longest ago", async () => {
    const take: any = takeOf("Long", 1000, 1, 0);
    const { source, asked } = sourceOf([take]);
    const cache = new PoseCache(source, 48 * MiB);
    await Promise.all([cache.load(take, 3), cache.load(take, 500)]);
    expect(asked).toEqual([range(24)]);
    await cache.load(take, 30);
    cache.at(take, 3);
    await cache.load(take, 60);
    expect([3, 30, 60].map((index) => cache.at(take, index))).toMatchObject([{ frame: 3 }, undefined, { frame: 60 }]);
  });
});

// Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
const VISION = {
  typical: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152, 1.053, -0.205, 0.115, 0.786, 0.099, -0.004, -0.048, 1.052],
  deuteranopia: [0.367, 0.861, -0.228, 0.28, 0.673, 0.047, -0.012, 0.043, 0.969],
  tritanopia: [1.256, -0.077, -0.179, -0.078, 0.931, 0.148, 0.005, 0.691, 0.304],
};

it.each(Object.entries(VISION))("the heat map grows lighter with the error, to %s vision", (_, m) => {
  const luminances = [NOT_COMPARED, WITHIN_TOLERANCE, ...HEAT_STOPS].map((hex) => {
    const [r, g, b] = [1, 3, 5].map((at) => (Number.parseInt(hex.slice(at, at + 2), 16) / 255) ** 2.2);
    return [0.2126, 0.7152, 0.0722].reduce(
      (sum, w, i) => sum + w * (m[3 * i] * r + m[3 * i + 1] * g + m[3 * i + 2] * b),
      0,
    );
  });
  for (let i = 1; i < luminances.length; i++) expect(luminances[i]).toBeGreaterThan(1.15 * luminances[i - 1]);
});
