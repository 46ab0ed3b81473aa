// The command line loses nothing, and leaves nothing behind.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { FileGuard, writeOutputs } from "../../src/app/cli/output.js";
import { companionOutputs } from "../../src/app/cli/replies.js";
import { reportOf } from "../../src/verdict/verify/report.js";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { CLI, rigproof } from "../support/cli.js";
import { boneAt, rigOf, threeBones, translation } from "../support/rigs.js";

let cwd: string;
const run = (...args: string[]) => rigproof(args, { cwd });
const save = (name: string, content: string | Uint8Array, mode?: number) =>
  fs.writeFileSync(join(cwd, name), content, { mode });
const read = (name: string) => fs.readFileSync(join(cwd, name), "utf8");
const listing = (folder = ".") => fs.readdirSync(join(cwd, folder)).sort();

beforeEach(() => {
  cwd = scratchFolder();
  save("rig.json", JSON.stringify(rigOf(threeBones())));
});

describe("an output", () => {
  it.each([
    ["-o", "x.bin"],
    ["-o", "link.json"],
    ["--junit", "link.xml"],
  ])("%s %s does not replace a glTF's buffer", (flag, path) => {
    save("x.gltf", JSON.stringify({ asset: { version: "2.0" }, buffers: [{ uri: "x.bin", byteLength: 4 }] }));
    save("x.bin", "data");
    for (const link of ["link.json", "link.xml"]) fs.symlinkSync("x.bin", join(cwd, link));
    expect([run("import", "x.gltf", flag, path).status, read("x.bin")]).toEqual([2, "data"]);
  });

  it("does not replace another", () => {
    expect(run("verify", "rig.json", "-o", "out", "--junit", "./out").stderr).toContain("two outputs");
  });

  it("is written though standard error is full", () => {
    const off = rigOf([boneAt("Root", 0)], { expected: [{ bones: [{ name: "Root", matrix: translation(1, 0, 0) }] }] });
    save("off.json", JSON.stringify(off));
    // Writing to a descriptor that is open for reading fails on every system, as writing to a full disk does.
    const unwritable = fs.openSync(join(cwd, "rig.json"), "r");
    const args = [CLI, "reconstruct", "off.json", "-o", "pose.json"];
    const { status } = spawnSync(process.execPath, args, { cwd, stdio: ["ignore", "ignore", unwritable] });
    fs.closeSync(unwritable);
    expect([status, JSON.parse(read("pose.json")).bones.length]).toEqual([0, 1]);
  });

  it("with an error in its report is written, and the exit code is 1", () => {
    const { status, stdout } = run("export", "rig.json", "--max_bones", "1", "-o", "rig.glb", "--json");
    expect([status, read("rig.glb").slice(0, 4)]).toEqual([1, "glTF"]);
    expect(JSON.parse(stdout).issues[0].code).toBe("TOO_MANY_BONES");
  });

  it("of several files is written whole or not at all", async () => {
    const companions = ["a.smd", "b.smd"].map((name) => ({ name, bytes: Buffer.from(name) }));
    const file = { bytes: Buffer.from(""), mediaType: "", extension: "", report: reportOf({ issues: [] }) };
    const outputs = () => companionOutputs({ kind: "file", ...file, companions }, join(cwd, "m.qc"), new FileGuard());
    fs.mkdirSync(join(cwd, "b.smd"));
    await expect(writeOutputs(outputs())).rejects.toThrow("it is a folder");
    expect(listing()).toEqual(["b.smd", "rig.json"]);
    fs.rmdirSync(join(cwd, "b.smd"));
    await writeOutputs(outputs());
    expect([read("a.smd"), read("b.smd")]).toEqual(["a.smd", "b.smd"]);
  });

  it("leaves no partial file after SIGHUP", () => {
    const script = `
      import { writeOutputs } from ${JSON.stringify(repositoryPath("dist/src/app/cli/output.js"))};
      function* chunks() { yield "a"; process.kill(process.pid, "SIGHUP"); for (;;) yield " "; }
      await writeOutputs([{ path: "poses.json", chunks: chunks() }]);`;
    const { signal } = spawnSync(process.execPath, ["--input-type=module", "-e", script], { cwd });
    expect([signal, listing()]).toEqual(["SIGHUP", ["rig.json"]]);
  });
});

it.each([[["gone\u001b[2J.json"]], [["rig.json", "--no-such-flag"]]])(
  "verify %j replaces the last run's passing reports",
  (args) => {
    const reports = ["--junit", "report.xml", "-o", "report.txt"];
    expect(run("verify", "rig.json", ...reports).status).toBe(0);
    expect(read("report.txt")).toMatch(/^ok: .*only the rig was checked/);
    const { status, stderr } = run("verify", ...reports, ...args);
    expect([status, listing()]).toEqual([2, ["report.xml", "rig.json"]]);
    expect(read("report.xml")).toContain('errors="1"');
    expect(stderr + read("report.xml")).not.toContain("\u001b");
  },
);

describe.skipIf(process.platform === "win32")("Blender", () => {
  const EXTRACT = ["extract", "hero.blend", "--blender", "./blender"];
  const fakeBlender = (body: string) =>
    save("blender", `#!/bin/sh\n[ "$1" = --version ] && echo "Blender 4.3.2" && exit\n${body}\n`, 0o755);

  /** A Zstandard frame with one block that is stored as it is. */
  const zstd = (text: string) =>
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, 1 + 8 * text.length, 0, 0, ...Buffer.from(text)]);

  it.each([
    ["an older file", "BLENDER-v279", false],
    ["a newer file", gzipSync("BLENDER-v405"), true],
    ["a newer file with the long header", zstd("BLENDER17-01v0500"), true],
  ])("that crashes on %s is reported with its signal", (_, content, isNewer) => {
    save("hero.blend", content);
    fakeBlender("kill -SEGV $$");
    const { status, stderr } = run(...EXTRACT);
    expect([status, stderr.includes("SIGSEGV"), stderr.includes("newer")]).toEqual([2, true, isNewer]);
  });

  it("runs a file's scripts only if they are trusted", () => {
    save("hero.blend", "");
    fakeBlender('echo "$3"; exit 1');
    expect(run(...EXTRACT).stderr).toContain("--disable-autoexec");
    expect(run(...EXTRACT, "--trust-scripts").stderr).toContain("--enable-autoexec");
  });

  it("is stopped at its time limit", () => {
    save("hero.blend", "");
    fakeBlender("sleep 600");
    expect(run(...EXTRACT, "--blender-timeout", "0.1").stderr).toContain("stopped after 0.1 s");
  });

  it.each(["SIGTERM", "SIGHUP", "SIGKILL"] as const)("and its folder go when rigproof gets %s", async (signal) => {
    save("hero.blend", "");
    fs.mkdirSync(join(cwd, "temporary"));
    // The pipe has a writer for as long as Blender's own child lives.
    spawnSync("mkfifo", ["alive"], { cwd });
    // This much output blocks until rigproof reads it, by when it has finished starting Blender.
    fakeBlender("head -c 2000000 /dev/zero; (echo started; sleep 600) > alive");
    const env = { ...process.env, TMPDIR: join(cwd, "temporary") };
    const child = spawn(process.execPath, [CLI, ...EXTRACT], { cwd, env });
    const alive = fs.createReadStream(join(cwd, "alive"));
    await once(alive, "data");
    const ends = [once(alive, "end"), once(child, "exit")];
    child.kill(signal);
    await Promise.all(ends);
    await vi.waitFor(() => expect(listing("temporary")).toEqual([]), { timeout: 20_000 });
  });
});
