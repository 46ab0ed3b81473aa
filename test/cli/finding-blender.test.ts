// Made-up installations, in which each Blender is a shell script.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { blendersFor } from "../../src/app/cli/blender/choose.js";
import { installedBlenders, programNamed } from "../../src/app/cli/blender/installs.js";
import { withBlender } from "../../src/app/cli/blender/run-blender.js";
import { scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";

let root: string;
const at = (path: string) => join(root, path);
const hostOf = (env: NodeJS.ProcessEnv, platform: NodeJS.Platform = "linux") => ({
  platform,
  env,
  root,
  home: at("home"),
});

function save(path: string, content: string | Uint8Array = ""): string {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), content, { mode: 0o755 });
  return at(path);
}

const install = (path: string, version: string, body = "") =>
  save(
    path,
    `#!/bin/sh\ncase "$*" in *--version) echo asked >> ${at("log")}; echo "Blender ${version}"; exit;; esac\n${body}\n`,
  );

async function order(header: string | Uint8Array, env: NodeJS.ProcessEnv = {}, flag?: string): Promise<string[]> {
  const programs = [];
  const host = hostOf({ PATH: at("bin"), ...env });
  for await (const program of blendersFor(save("hero.blend", header), flag, host))
    programs.push(relative(root, program));
  return programs;
}

beforeEach(() => {
  root = scratchFolder();
  vi.stubEnv("XDG_CACHE_HOME", at("cache"));
  onTestFinished(() => void vi.unstubAllEnvs());
});

describe("the usual places", () => {
  it.each<[NodeJS.Platform, string[]]>([
    [
      "win32",
      [
        "Programs/Blender Foundation/Blender 4.5/blender.exe",
        "Programs/Blender Foundation/Blender 5.2/blender.exe",
        "Programs (x86)/Steam/steamapps/common/Blender/blender.exe",
      ],
    ],
    [
      "darwin",
      [
        "Applications/Blender.app/Contents/MacOS/Blender",
        "home/Applications/Blender 4.5.app/Contents/MacOS/Blender",
        "home/Library/Application Support/Steam/steamapps/common/Blender/Blender.app/Contents/MacOS/Blender",
      ],
    ],
    [
      "linux",
      [
        "opt/blender-4.5.3-linux-x64/blender",
        "snap/bin/blender",
        "home/.steam/steam/steamapps/common/Blender/blender",
        "home/.local/share/flatpak/exports/bin/org.blender.Blender",
        "var/lib/flatpak/exports/bin/org.blender.Blender",
      ],
    ],
  ])("of %s are searched", (platform, paths) => {
    const programs = paths.map((path) => save(path));
    const env = { ProgramFiles: at("Programs"), "ProgramFiles(x86)": at("Programs (x86)") };
    expect(installedBlenders(hostOf(env, platform))).toEqual(programs);
  });

  it("include Steam's other libraries", () => {
    save("home/.steam/steam/steamapps/libraryfolders.vdf", `"1"\r\n{\r\n\t"path"\t\t"${at("games")}"\r\n}`);
    const program = save("games/steamapps/common/Blender/blender");
    expect(installedBlenders(hostOf({}))).toEqual([program]);
  });

  it("include PATH, but neither Blender's other programs nor relative entries", () => {
    const programs = ["blender", "blender-4.5", "blender5.2"].map((name) => save(`bin/${name}`));
    for (const path of ["bin/blender-thumbnailer", "bin/blender-launcher.exe", "project/blender"]) save(path);
    expect(installedBlenders(hostOf({ PATH: `${relative(".", at("project"))}:${at("bin")}` }))).toEqual(programs);
  });
});

it("takes Blender.app for the program in it", () => {
  const program = save("Blender.app/Contents/MacOS/Blender");
  expect(programNamed(at("Blender.app"), hostOf({}))).toBe(program);
});

describe.skipIf(process.platform === "win32")("of several Blenders", () => {
  beforeEach(() => {
    install("bin/blender", "5.2.1");
    install("bin/blender-4.5", "4.5.3 LTS");
    install("bin/blender3", "3.6.0");
  });

  it.each([
    ["2.79", "BLENDER-v279", ["bin/blender3", "bin/blender-4.5", "bin/blender"]],
    ["4.5, compressed", gzipSync("BLENDER-v405"), ["bin/blender-4.5", "bin/blender", "bin/blender3"]],
    ["5.0", "BLENDER17-01v0500", ["bin/blender", "bin/blender-4.5", "bin/blender3"]],
    ["6.0", "BLENDER17-01v0600", ["bin/blender", "bin/blender-4.5", "bin/blender3"]],
  ])("a file of %s goes to the oldest that is not older", async (_, header, programs) => {
    expect(await order(header)).toEqual(programs);
  });

  it("one that is too old to be supported comes last", async () => {
    install("bin/blender2.79", "2.79 (sub 0)");
    expect((await order("BLENDER-v279")).at(-1)).toBe("bin/blender2.79");
  });

  it("a Python with bpy comes before those that are too old", async () => {
    install("bin/python3.13", "5.3.1");
    save("bin/python3", "#!/bin/sh\nexit 1\n");
    expect(await order("BLENDER17-01v0503")).toEqual([
      "bin/python3.13",
      "bin/blender",
      "bin/blender-4.5",
      "bin/blender3",
    ]);
  });

  it("only those that are named are used", async () => {
    const env = { RIGPROOF_BLENDER: `blender:${at("bin/blender-4.5")}` };
    expect(await order("BLENDER-v279", env)).toEqual(["bin/blender-4.5", "bin/blender"]);
    expect(await order("BLENDER-v405", env, "blender3")).toEqual(["bin/blender3"]);
  });

  it("a later command asks only the one that has changed for its version", () => {
    save("hero.blend", "BLENDER-v405");
    function asked(): number {
      save("log");
      rigproof(["extract", "hero.blend"], {
        cwd: root,
        env: { ...process.env, RIGPROOF_BLENDER: "blender:blender3", PATH: at("bin") },
      });
      return readFileSync(at("log"), "utf8").split("\n").length - 1;
    }
    expect(asked()).toBe(2);
    install("bin/blender", "5.3.0");
    expect(asked()).toBe(1);
  });

  it.each([
    ["a crash", "kill -SEGV $$", "5.2"],
    ["a script's error", "echo 4.5; exit 1", "4.5"],
  ])("only a crash leads to the next: %s", async (_, body, last) => {
    const programs = [install("a/blender", "4.5.0", body), install("b/blender", "5.2.0", "echo 5.2")];
    vi.stubEnv("RIGPROOF_BLENDER", programs.join(":"));
    const running = withBlender(save("hero.blend", "BLENDER-v405"), {}, ({ run }) => run({ kind: "extract" }));
    await expect(running).rejects.toMatchObject({ details: [last] });
  });
});

it("says how to get a Blender if there is none", async () => {
  await expect(order("BLENDER-v405")).rejects.toThrow("RIGPROOF_BLENDER");
});

it.skipIf(process.platform === "win32")("gives a Flatpak only paths that it can see", async () => {
  save("bin/flatpak", '#!/bin/sh\nprintf "%s\\n" "$@" > "$TMPDIR/words"\necho {} > "$TMPDIR/result.json"\n');
  vi.stubEnv("PATH", at("bin"));
  vi.stubEnv("HOME", at("home"));
  const [file, blender] = [save("art:work/hero.blend"), save("exports/org.blender.Blender")];
  await withBlender(file, { blender }, async ({ folder, run, read }) => {
    await run({ kind: "extract" });
    const words = String(await read("words")).split("\n");
    expect(dirname(folder)).toBe(at("home/.var/app/org.blender.Blender/cache"));
    expect(words.slice(2, 4)).toEqual([`--filesystem=${at("art\\:work")}`, "org.blender.Blender"]);
    expect(words).toContain(join(folder, "blender/job.py"));
    expect(readFileSync(join(folder, "blender/rigproof/command.py"), "utf8")).toContain("def main");
  });
});
