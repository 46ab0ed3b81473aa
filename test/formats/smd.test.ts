import { Euler, Matrix4 } from "three";
import { expect, test } from "vitest";
import { importRig, reconstruct } from "../../src/index.js";
import { rejectionOf } from "../support/rejection.js";
import { codesOf, expectClose } from "../support/rigs.js";
import { BEND_SMD, REFERENCE_SMD, smdFiles } from "../support/smd.js";

const positionsAt = (rig, frame?: number) => reconstruct(rig, { frame }).meshes[0].positions;

test("a reference and an animation join by name, whatever their order", async () => {
  const rig = await importRig(smdFiles());
  expect(rig).toMatchObject({ fps: 30, conventions: { axes: "source" }, clips: [{ name: "bend" }] });
  expect(rig.verification.issues).toEqual([]);
  const [mesh] = rig.meshes!;
  expect(mesh).toMatchObject({ name: "arm", materials: ["skin.tga", "dark cloth"] });
  expectClose(mesh.triangles, [0, 1, 2, 0, 2, 3]);
  expectClose(mesh.uvs, [0, 0, 1, 0, 1, 1, 0.5, 0.5, 1, 1, 0, 1]);
  expectClose(positionsAt(rig), [1, 0, 0, 1, 2, 0, 0, 3, 0, -1, 2, 0]);
  expectClose(positionsAt(rig, 2), [1, 0, 1, 0.5, 2.5, 1, -1, 2, 1, 0, 1, 1]);
});

test("a node that a frame leaves out stays as it was", async () => {
  expectClose(positionsAt(await importRig(smdFiles()), 1), [1, 0, 1, 1, 2, 1, 0, 3, 1, -1, 2, 1]);
});

test("angles turn about X, then Y, then Z", async () => {
  const rig = await importRig('version 1\nnodes\n0 "a" -1\nend\nskeleton\ntime 0\n0 1 2 3 0.3 -0.7 1.1\nend');
  const wanted = new Matrix4().makeRotationFromEuler(new Euler(0.3, -0.7, 1.1, "ZYX")).setPosition(1, 2, 3);
  expectClose(reconstruct(rig, { frame: 0 }).bones![0].matrix, wanted.transpose().toArray());
  expect(rig.clips![0].name).toBe("animation_0");
});

test.each<[string, (text: string) => string | Uint8Array]>([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR alone", (text) => text.replaceAll("\n", "\r")],
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["comments", (text) => `// by hand\n${text.replaceAll("\n", " // so\n# and\n; so\n\n")}`],
  ["tabs and indents", (text) => text.replace(/(?<=\d) /g, "\t ").replace(/^/gm, "  ")],
  ["capitals", (text) => text.replace(/^(version|nodes|skeleton|time|triangles|end)/gm, (word) => word.toUpperCase())],
  ["bare names", (text) => text.replaceAll('"', "")],
  ["no last newline", (text) => text.trimEnd()],
])("a file with %s reads the same", async (_, respell) => {
  expect(await importRig(smdFiles(respell(REFERENCE_SMD), respell(BEND_SMD)))).toEqual(await importRig(smdFiles()));
});

test("a name may hold what looks like a comment, and one that is not UTF-8 is reported", async () => {
  const rig = await importRig(Buffer.from(REFERENCE_SMD.replace("Lower Arm", "Bras // é;"), "latin1"));
  expect(rig.armature.bones[1].name).toBe("Bras // é;");
  expect(codesOf(rig.verification)).toEqual(["ENCODING_GUESSED"]);
});

test("links that do not sum to 1 are normalised and reported", async () => {
  const rig = await importRig(smdFiles(REFERENCE_SMD.replace("0 0.5 5 0.5", "0 0.2 5 0.2")));
  expect(rig.verification.issues).toMatchObject([{ code: "WEIGHT_SUM", file: "arm.SMD", line: 14 }]);
  expectClose(rig.meshes![0].weights!.values, [1, 0.5, 0.5, 1, 1]);
});

test("a pose that the first frame lacks is the identity, and is reported", async () => {
  const rig = await importRig(REFERENCE_SMD.replace("5 2 0 0 0 0 0\n", ""));
  expect(rig.verification.issues).toMatchObject([{ code: "MISSING_POSE", bone: "Lower Arm" }]);
  expectClose(reconstruct(rig, { outputs: ["head"] }).bones![1].head, [0, 0, 0]);
});

test("a second reference file is bound in its own pose", async () => {
  const lifted = { name: "sleeve.smd", content: REFERENCE_SMD.replace("\n0 0 0 0 0 0 1.", "\n0 0 0 4 0 0 1.") };
  const { meshes } = reconstruct(await importRig([...smdFiles(), lifted]));
  expectClose(meshes[1].positions, [1, 0, -4, 1, 2, -4, 0, 3, -4, -1, 2, -4]);
});

test.each([
  ["5 2 0 0 0 0 0", "5 2,5 0 0 0 0 0", "MALFORMED_BODY", 9, /point/],
  ["5 2 0 0 0 0 0", "5 2 0 0 0 0", "MALFORMED_BODY", 9, /line ends/],
  ["5 2 0 0 0 0 0", "5 2 0 0 0 0 0x10", "MALFORMED_BODY", 9, /0x10/],
  ["5 2 0 0 0 0 0", "5 -1.#IND00 0 0 0 0 0", "NON_FINITE", 9, /IND/],
  ["5 2 0 0 0 0 0", "4 2 0 0 0 0 0", "INVALID_FIELD", 9, /no node 4/],
  ["time 0\n", "", "MALFORMED_BODY", 7, /"time"/],
  ['Arm" 0', 'Arm" 3', "UNKNOWN_PARENT", 4, /node 3/],
  ['"Upper" -1', '"Upper" 5', "PARENT_CYCLE", 3, /Upper/],
  ['5 "Lower', '0 "Lower', "DUPLICATE_ID", 4, /id 0/],
  ["2 0 0.5 5 0.5", "2000000000 0 0.5 5 0.5", "MALFORMED_BODY", 14, /weight/],
  ["5 -1 2 0 0 0 1 0 1 0\n", "", "MALFORMED_BODY", 19, /2 of its 3/],
  ["1 0 1 0\nend\n", "1 0 1 0\n", "MALFORMED_BODY", 19, /cut short/],
])("%j as %j is refused with %s on line %i", async (from, to, code, line, words) => {
  const issue = await rejectionOf(importRig(smdFiles(REFERENCE_SMD.replace(from, to))));
  expect(issue).toMatchObject({ code, line, file: "arm.SMD", message: expect.stringMatching(words) });
});

test("files that disagree about a parent are refused", async () => {
  const issue = await rejectionOf(importRig(smdFiles(REFERENCE_SMD, BEND_SMD.replace('Arm" 0', 'Arm" -1'))));
  expect(issue).toMatchObject({ code: "INVALID_FIELD", file: "anims/bend.smd", line: 4, bone: "Lower Arm" });
});

test("vertices are counted against the limit as they are read", async () => {
  expect((await rejectionOf(importRig(REFERENCE_SMD, {}, { limits: { vertices: 3 } }))).code).toBe("LIMIT_EXCEEDED");
});
