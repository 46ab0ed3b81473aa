import { describe, expect, test } from "vitest";
import { verify } from "../../../src/index.js";
import {
  bones,
  box,
  check,
  clip,
  exported,
  findings,
  IN_TWO_CLIPS,
  joined,
  ON_TWO_OWNERS,
  SMILE_TRACK,
  slide,
  source,
  tipTrack,
  withKey,
} from "../../support/boxes.js";
import { boneAt, lineCurve, rigOf } from "../../support/rigs.js";

const clipOf = (keys: number[][], name = "Slide") => ({ clips: [clip(name, tipTrack(keys))] });
const owned = (more: object) => ({ kind: "ACTION", owners: [{ object: "Armature", ...more }] });

describe("names", () => {
  const back = slide("Back", [
    [0, 0],
    [4, -1],
  ]);
  const backClip = (name: string) =>
    clip(
      name,
      tipTrack([
        [0, 0],
        [1, -1],
      ]),
    );
  test.each(["Slide_Armature", "Armature|Slide", "Track"])("a clip may be called %s", async (name) => {
    const actions = [slide("Slide", undefined, owned({ nla_tracks: ["Track"] })), back];
    expect(findings(await check({ actions }, { clips: [backClip("Back"), clip(name)] }))).toEqual([]);
  });

  test("clips of other names pair by their motion", async () => {
    const report = await check({ actions: [slide(), back] }, { clips: [backClip("a"), clip("b")] });
    expect(findings(report)).toEqual(["warning NAMES_DIFFER"]);
    expect(report.actions!.map(({ name, clip }) => [name, clip])).toEqual([
      ["Slide", "b"],
      ["Back", "a"],
    ]);
  });

  test("clips that have each other's names fail", async () => {
    expect((await check({ actions: [slide(), back] }, { clips: [backClip("Slide"), clip("Back")] })).ok).toBe(false);
  });

  test("a clip that moves nothing of the rig is no concern", async () => {
    const open = clip("Open", { object: "Door", path: "location", times: [0, 1], values: [0, 0, 0, 1, 0, 0] });
    expect(findings(await check({}, { objects: [{ name: "Door" }], clips: [clip(), open] }))).toEqual([]);
  });

  test.each<[string, object, boolean]>([
    ["one of its own", slide("Other"), false],
    ["one without curves", { name: "Other", fcurves: [] }, true],
    [
      "one that holds the rest pose",
      slide("Other", [
        [0, 0],
        [9, 0],
      ]),
      true,
    ],
    ["one that holds another pose", slide("Other", [[0, 1]]), false],
    ["one that the extractor made up", slide("Other", undefined, { kind: "NLA" }), true],
    ["one of another armature", slide("Other", undefined, { kind: "BORROWED" }), true],
  ])("of the actions without a clip, %s", async (_, action, ok) => {
    const report = await check({ actions: [slide(), action] }, {});
    expect([report.ok, report.coverage!.actions]).toEqual([ok, { total: ok ? 1 : 2, compared: 1 }]);
  });
});

describe("time", () => {
  test("a clip that holds the whole action may start elsewhere", async () => {
    expect(
      findings(
        await check(
          {},
          clipOf([
            [2, 0],
            [3, 1],
          ]),
        ),
      ),
    ).toEqual(["info CLIP_SHIFTED"]);
  });

  test.each([
    [
      "ends early",
      [
        [0, 0],
        [0.5, 0.5],
      ],
      4,
    ],
    [
      "starts late",
      [
        [0.5, 0.5],
        [1, 1],
      ],
      0,
    ],
    [
      "was shifted and lost its start",
      [
        [0, 0.5],
        [0.5, 1],
      ],
      0,
    ],
  ])("a clip that %s is too short", async (_, keys, frame) => {
    const { issues } = await check({}, clipOf(keys));
    expect(issues.filter(({ severity }) => severity === "error")).toMatchObject([
      { code: "CLIP_SHORTER", frame, error: expect.closeTo(0.5) },
    ]);
  });

  test("a clip may end early if the action only holds still from there", async () => {
    expect(
      findings(
        await check(
          {
            actions: [
              slide("Slide", [
                [0, 0],
                [4, 1],
                [20, 1],
              ]),
            ],
          },
          {},
        ),
      ),
    ).toEqual([]);
  });

  test("a clip that moves on after its action fails", async () => {
    const { issues } = await check(
      {},
      clipOf([
        [0, 0],
        [1, 1],
        [2, 3],
      ]),
    );
    expect(issues).toMatchObject([{ code: "CLIP_LONGER", severity: "error", frame: 8, error: expect.closeTo(2) }]);
  });

  test("a clip that moves before its action starts fails", async () => {
    const actions = [
      slide("Slide", [
        [8, 0],
        [12, 1],
      ]),
    ];
    expect(
      findings(
        await check(
          { actions },
          clipOf([
            [0, 0],
            [2, 0],
            [3, 1],
          ]),
        ),
      ),
    ).toEqual([]);
    expect(
      findings(
        await check(
          { actions },
          clipOf([
            [0, 5],
            [2, 0],
            [3, 1],
          ]),
        ),
      ),
    ).toEqual(["error CLIP_LONGER"]);
  });

  test("only the manual frame range is needed", async () => {
    const actions = [slide("Slide", undefined, { frame_range: [0, 2] })];
    expect(
      findings(
        await check(
          { actions },
          clipOf([
            [0, 0],
            [0.5, 0.5],
          ]),
        ),
      ),
    ).toEqual([]);
  });
});

describe("between frames", () => {
  test("a detour is an error", async () => {
    const { issues } = await check(
      {},
      clipOf([
        [0, 0],
        [0.25, 0.25],
        [0.375, 2],
        [0.5, 0.5],
        [1, 1],
      ]),
    );
    expect(issues).toMatchObject([{ code: "BETWEEN_FRAMES", severity: "error", frame: 1.5, error: 2 - 0.375 }]);
  });

  test("a detour that Blender makes too is right", async () => {
    const actions = [
      slide("Slide", [
        [0, 0],
        [1, 0.25],
        [1.5, 2],
        [2, 0.5],
        [4, 1],
      ]),
    ];
    expect(
      findings(
        await check(
          { actions },
          clipOf([
            [0, 0],
            [0.25, 0.25],
            [0.375, 2],
            [0.5, 0.5],
            [1, 1],
          ]),
        ),
      ),
    ).toEqual([]);
  });

  test("a held key that became a slide is a warning", async () => {
    const held = slide();
    for (const key of held.fcurves[0].keyframe_points) key.interpolation = "CONSTANT";
    const { issues } = await check(
      { actions: [held] },
      clipOf([
        [0, 0],
        [0.75, 0],
        [1, 1],
      ]),
    );
    expect(issues).toMatchObject([{ code: "BETWEEN_FRAMES", severity: "warning", frame: 3.5, error: 0.5 }]);
  });

  test("a slide that became steps is a warning", async () => {
    const keys = [0, 0.25, 0.5, 0.75, 1].map((time) => [time, time]);
    const { issues } = await check({}, { clips: [clip("Slide", { ...tipTrack(keys), interpolation: "STEP" })] });
    expect(issues).toMatchObject([{ code: "BETWEEN_FRAMES", severity: "warning", error: 0.125 }]);
  });
});

describe("a channel that the action does not key", () => {
  const sway = slide(
    "Sway",
    [
      [0, 0],
      [4, 3],
    ],
    {},
    "Root",
  );
  const rootAt = (...xs: number[]) => ({
    bone: "Root",
    path: "location",
    times: xs.map((_, at) => at),
    values: xs.flatMap((x) => [x, 0, 0]),
  });
  const okWith = async (x: number, isKeyedElsewhere: boolean) => {
    const rig = source({ actions: isKeyedElsewhere ? [slide(), sway] : [slide()] }, bones({}, { location: [2, 0, 0] }));
    const clips = [clip("Slide", tipTrack(), rootAt(x)), ...(isKeyedElsewhere ? [clip("Sway", rootAt(0, 3))] : [])];
    return (await verify(rig, { export: exported({ clips }) })).ok;
  };
  test("may be saved or at rest if another action keys it, and nothing else", async () => {
    expect([await okWith(2, true), await okWith(0, true), await okWith(3, true)]).toEqual([true, true, false]);
  });
  test("must be as the artist posed it if none does", async () => {
    expect([await okWith(2, false), await okWith(0, false)]).toEqual([true, false]);
  });
});

describe("a shape key's action", () => {
  // It shows on frame 41 alone, which an even spread of frames would miss.
  const blink = {
    name: "Blink",
    kind: "ACTION",
    owners: [{ object: "Body", shape_keys: true, active: true }],
    fcurves: [
      {
        ...lineCurve('key_blocks["Smile"].value', 0, [
          [40, 0],
          [41, 1],
          [42, 0],
        ]),
        object: "Body",
      },
    ],
  };
  const ours = {
    meshes: [withKey(box())],
    actions: [
      slide(
        "Slide",
        [
          [0, 0],
          [100, 1],
        ],
        owned({ active: true }),
      ),
      blink,
    ],
  };
  const [long, weights] = [
    tipTrack([
      [0, 0],
      [25, 1],
    ]),
    { mesh: "Body", shape_key: "Smile", times: [10, 10.25, 10.5], values: [0, 1, 0] },
  ];
  test.each<[string, object[], string[]]>([
    ["may be its own clip", [clip("Slide", long), clip("Blink", weights)], []],
    ["may be merged into the armature's", [clip("Slide", long, weights)], []],
    ["may be merged under a new name", [clip("Animation", long, weights)], ["warning NAMES_DIFFER"]],
    ["may not be lost", [clip("Slide", long)], ["error ACTION_MISSING"]],
  ])("%s", async (_, clips, wanted) => {
    expect(findings(await check(ours, { meshes: ours.meshes, clips }))).toEqual(wanted);
  });
});

test("an action that two objects share is split if it is a clip for each", async () => {
  const hat = { ...box("Hat", 4), weights: undefined };
  const shared = slide("Slide", undefined, { kind: "ACTION", owners: [{ object: "Armature" }, { object: "Hat" }] });
  shared.fcurves.push({
    ...lineCurve("location", 2, [
      [0, 0],
      [4, 1],
    ]),
    object: "Hat",
  });
  const lift = clip("Hat|Slide", { object: "Hat", path: "location", times: [0, 1], values: [0, 0, 0, 0, 0, 1] });
  const meshes = [box(), hat];
  expect(
    findings(await check({ meshes, actions: [shared] }, { meshes, clips: [clip("Armature|Slide"), lift] })),
  ).toEqual(["error CLIP_SPLIT"]);
  expect((await check({ meshes, actions: [shared] }, { meshes, clips: [clip("Armature|Slide")] })).ok).toBe(false);
});

test("without clips, the still pose and the weights are compared", async () => {
  const allow = ["ACTION_MISSING"];
  expect(await check({}, { clips: [] }, { allow })).toMatchObject({ ok: true, compared: { vertices: 8 } });
  const unskinned = { clips: [], meshes: [{ ...box(), weights: undefined }] };
  expect((await check({}, unskinned, { allow })).issues[0]).toMatchObject({ code: "WEIGHT_MISMATCH", count: 8 });
});

test.each([
  [false, "warning"],
  [true, "error"],
])("a wrong bone that moves no vertex and has use_deform %s gives a %s", async (use_deform, severity) => {
  const list = [...bones(), boneAt("Aim", 3, { use_deform })];
  const astray = clip("Slide", tipTrack(), { bone: "Aim", path: "location", times: [0], values: [1, 3, 0] });
  expect(findings(await verify(source({}, list), { export: exported({ clips: [astray] }, list) }))).toEqual([
    `${severity} POSE_MISMATCH`,
  ]);
});

test("where a keyed quaternion passes through zero, any rotation is accepted, on that frame alone", async () => {
  const actions = [
    {
      name: "Slide",
      fcurves: [
        lineCurve('pose.bones["Tip"].rotation_quaternion', 0, [
          [0, -1],
          [4, 1],
        ]),
      ],
    },
  ];
  const turnedAt = (frame: number) => {
    const values = [0, 1, 2, 3, 4].flatMap((each) => (each === frame ? [0.6, 0, 0, 0.8] : [1, 0, 0, 0]));
    return {
      clips: [clip("Slide", { bone: "Tip", path: "rotation_quaternion", times: [0, 0.25, 0.5, 0.75, 1], values })],
    };
  };
  expect([(await check({ actions }, turnedAt(2))).ok, (await check({ actions }, turnedAt(3))).ok]).toEqual([
    true,
    false,
  ]);
});

test("float32 is allowed for far from the origin, and the report says how much", async () => {
  const offAt = (x: number) => {
    const placed = (rig: any) => ({
      ...rig,
      armature: { ...rig.armature, location: [x, 0, 0] },
      meshes: [box("Body", 1, { parent: "Armature" })],
    });
    return verify(placed(source()), {
      export: placed(
        exported(
          clipOf([
            [0, 0],
            [1, 1.001],
          ]),
        ),
      ),
    });
  };
  const [near, far] = [await offAt(0), await offAt(8000)];
  expect([near.ok, findings(far), far.tolerance]).toEqual([
    false,
    ["info STORAGE_PRECISION"],
    expect.closeTo(near.tolerance, 6),
  ]);
});

test("a prop's action that the exporter also played on the armature is no fault", async () => {
  const meshes = [box(), { ...box("Hat", 4), weights: undefined }];
  const fcurves = [
    {
      ...lineCurve("location", 2, [
        [0, 0],
        [4, 1],
      ]),
      object: "Hat",
    },
  ];
  const lift = (object: string, action = "Lift") =>
    clip(`${object}|${action}`, { object, path: "location", times: [0, 1], values: [0, 0, 0, 0, 0, 1] });
  const actions = [slide(), { name: "Lift", kind: "ACTION", owners: [{ object: "Hat" }], fcurves }];
  const clips = [clip(), lift("Hat"), lift("Armature"), lift("Armature", "DoorAction")];
  expect(findings(await check({ meshes, actions }, { meshes, clips }))).toEqual(["warning UNPAIRED_CLIP"]);
});

test("a clip of an NLA track holds the actions on that track, and not the active one", async () => {
  const onTrack = owned({ nla_tracks: ["Slow"] });
  const slowly = [
    [0, 0],
    [8, 1],
  ];
  const actions = [slide("Slide", undefined, onTrack), slide("Slow", slowly, { ...onTrack, kind: "NLA" })];
  const file = clipOf(
    slowly.map(([frame, x]) => [frame / 4, x]),
    "Slow",
  );
  expect(findings(await check({ actions }, file))).toEqual([]);
  const active = slide("Sway", undefined, owned({ active: true }), "Root");
  expect((await check({ actions: [...actions, active] }, file)).issues).toMatchObject([
    { code: "ACTION_MISSING", action: "Sway" },
  ]);
});

describe("which action a clip is of", () => {
  const FAR = [
    [0, 0],
    [1, 3],
  ];
  const two = {
    actions: [
      slide(),
      slide("Back", [
        [0, 0],
        [4, -1],
      ]),
    ],
  };
  const errorsOf = ({ issues }) => issues.filter(({ severity }) => severity === "error").map(({ code }) => code);
  const pairs = ({ actions = [] }: any) => actions.map(({ name, clip }) => `${name}: ${clip}`);

  test("a name that only ends like an action's is not forced on to one that has its clip", async () => {
    const report = await check({}, { clips: [clip(), clip("old|old|Slide", tipTrack(FAR))] });
    expect([errorsOf(report), pairs(report)]).toEqual([["UNPAIRED_CLIP"], ["Slide: Slide"]]);
  });

  test("the last clip pairs with the last action only if it has no name of its own", async () => {
    const [named, unnamed] = await Promise.all(
      ["Jump", "Take 001"].map((name) => check({}, { clips: [clip(name, tipTrack(FAR))] })),
    );
    expect([errorsOf(named), pairs(unnamed)]).toEqual([["UNPAIRED_CLIP", "ACTION_MISSING"], ["Slide: Take 001"]]);
  });

  test.each(["hero_back.json", "anims/Hero@Back.JSON", "back.json"])(
    "%s holds Back, though it moves as Slide does",
    async (name) => {
      const content = exported({ meshes: [], clips: [clip("Scene")] });
      const report = await verify(source(two), { export: [exported(), { name, content }] });
      expect([report.ok, pairs(report)]).toEqual([false, ["Slide: Slide", "Back: Scene"]]);
    },
  );

  test("a name that is only the end of a word in the file's says nothing", async () => {
    const content = exported({ clips: [clip("Scene")] });
    expect(pairs(await verify(source(two), { export: { name: "fallback.json", content } }))).toEqual(["Slide: Scene"]);
  });

  test("an action in two clips is split, unless one of them plays all of it", async () => {
    expect(findings(await check(ON_TWO_OWNERS, IN_TWO_CLIPS))).toEqual(["error CLIP_SPLIT"]);
    const whole = { ...IN_TWO_CLIPS, clips: [clip("Slide", tipTrack(), SMILE_TRACK)] };
    expect(findings(await check(ON_TWO_OWNERS, whole))).toEqual([]);
  });

  test("a file that holds only another character is an error, even if it is the larger", async () => {
    const mesh = joined("Horse", box("", 4), box("", 6));
    const content = rigOf([boneAt("Hoof", 5)], { meshes: [{ ...mesh, weights: Array(16).fill({ Hoof: 1 }) }] });
    const { issues } = await verify(source(), { export: [exported(), { name: "horse.json", content }] });
    expect(issues.filter(({ severity }) => severity === "error")).toMatchObject([
      { code: "UNPAIRED_FILE", file: "horse.json" },
    ]);
  });
});

describe("a bone that stretches to a point very near its head", () => {
  const stretching = (gap: number) =>
    source({ meshes: [], actions: [] }, [
      ...bones({
        length: 1,
        constraints: [{ type: "STRETCH_TO", subtarget: "Aim", rest_length: gap, volume: "NO_VOLUME" }],
      }),
      boneAt("Aim", 1 + gap),
    ]);
  const turnedBy = (angle: number, gap: number) =>
    exported({ meshes: [], clips: [] }, [
      ...bones({ rotation_mode: "XYZ", rotation_euler: [angle, 0, 0] }),
      boneAt("Aim", 1 + gap),
    ]);

  // At 1 from the origin a head is good to about 1e-6.
  test.each([
    [2e-6, 0.14, true],
    [1e-4, 0.01, true],
    [1e-4, 0.14, false],
    [0.1, 0.01, false],
  ])("at %s, may be off by %s radians: %s", async (gap, angle, ok) => {
    expect((await verify(stretching(gap), { export: turnedBy(angle, gap) })).ok).toBe(ok);
  });
});
