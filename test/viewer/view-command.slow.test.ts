import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, it } from "vitest";
import { decodeOwn } from "../../viewer/data/cbor.js";
import { scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";
import { startView } from "../support/view.js";

/** The command does not look into its files, so any text will do for the rig and the buffer. */
async function startOnFiles(names = ["rig.json", "out/hero.gltf"]) {
  const folder = scratchFolder();
  const path = (name: string) => join(folder, name);
  const writeExport = (buffer: string) => {
    mkdirSync(path("out"), { recursive: true });
    writeFileSync(path("out/hero.bin"), buffer);
    writeFileSync(
      path("out/hero.gltf"),
      JSON.stringify({ asset: { version: "2.0" }, buffers: [{ uri: "hero.bin", byteLength: 1 }] }),
    );
  };
  writeExport("buffer 1");
  writeFileSync(path("rig.json"), "rig 1");
  writeFileSync(path("secret.txt"), "secret");
  const view = await startView([...names.map(path), "--tolerance", "0.5"]);
  const headers = { authorization: `Bearer ${view.token}` };

  let after = -1;
  const texts: Record<string, Record<string, string>> = {};
  /** Follows the revisions as the page does, until the files and faults are as wanted. */
  async function until(isWanted: (texts: any, faults: string[]) => boolean): Promise<any> {
    for (let held = after; ; ) {
      const reply = await fetch(`${view.origin}/view/files?after=${after}&held=${held}`, { headers });
      const news = decodeOwn<any>(new Uint8Array(await reply.arrayBuffer()));
      after = news.revision;
      if (news.isReading) continue;
      held = after;
      for (const part of ["rig", "export"].filter((name) => news[name])) {
        texts[part] = Object.fromEntries(
          news[part].map((file: any) => [file.name, Buffer.from(file.content).toString()]),
        );
      }
      if (isWanted(texts, news.faults)) return news;
    }
  }
  return { ...view, path, headers, until, texts, writeExport };
}

it("gives its files to its own page, and to nobody else", async () => {
  const { origin, headers, until, texts } = await startOnFiles();
  expect((await until(() => true)).options).toEqual({ tolerance: 0.5 });
  expect(Object.values(texts).flatMap(Object.keys)).toEqual(["rig.json", "hero.gltf", "hero.bin"]);

  const statusOf = (path: string, sent: Record<string, string>) =>
    new Promise((resolve) => get(origin, { path, headers: sent }, (reply) => resolve(reply.resume().statusCode)));
  const { port } = new URL(origin);
  expect(origin).toBe(`http://127.0.0.1:${port}`);
  expect(await statusOf("/view/files", { ...headers, origin })).toBe(200);
  for (const sent of [{}, { authorization: "Bearer another" }, { ...headers, origin: "http://example.test" }]) {
    expect(await statusOf("/view/files", sent)).toBe(401);
  }
  for (const path of ["/", "/view/files", "/viewer/viewer.js", "/metrics"]) {
    expect(await statusOf(path, { ...headers, host: `example.test:${port}` })).toBe(401);
  }
  for (const path of ["/secret.txt", "/view/files/secret.txt", "/viewer/secret.txt"]) {
    expect(await statusOf(path, headers)).toBe(404);
  }
  expect((await fetch(`${origin}/v1/verify`, { method: "POST", body: "{}" })).status).toBe(401);
});

it("reads a file again when it is rewritten, renamed into place, or made anew with its folder", async () => {
  const { path, until, writeExport } = await startOnFiles();
  await until(() => true);
  writeFileSync(path("out/hero.bin"), "buffer 2");
  expect((await until((texts) => texts.export["hero.bin"] === "buffer 2")).rig).toBeUndefined();

  for (const text of ["rig 2", "rig 3"]) {
    writeFileSync(path("rig.json@"), text);
    renameSync(path("rig.json"), path("rig.json1"));
    renameSync(path("rig.json@"), path("rig.json"));
    await until((texts) => texts.rig["rig.json"] === text);
  }

  rmSync(path("out"), { recursive: true });
  expect(await until((_, faults) => faults.length > 0)).toMatchObject({
    export: [],
    faults: [expect.stringContaining("hero.gltf")],
  });
  writeExport("buffer 3");
  expect((await until((texts) => texts.export["hero.bin"] === "buffer 3")).faults).toEqual([]);
});

it("waits for a buffer that comes after its glTF", async () => {
  const { path, until } = await startOnFiles();
  writeFileSync(
    path("out/hero.gltf"),
    JSON.stringify({ asset: { version: "2.0" }, buffers: [{ uri: "late.bin", byteLength: 1 }] }),
  );
  await until((texts) => texts.export["hero.gltf"].includes("late.bin"));
  writeFileSync(path("out/late.bin"), "late");
  expect((await until((texts) => texts.export["late.bin"] === "late")).faults).toEqual([]);
});

it("prints nothing when its page is closed", async () => {
  const { origin, headers, messages, path, until } = await startOnFiles();
  const { revision } = await until(() => true);
  const signal = AbortSignal.timeout(500);
  await expect(fetch(`${origin}/view/files?after=${revision}`, { headers, signal })).rejects.toThrow();
  writeFileSync(path("rig.json"), "rig 2");
  await until((texts) => texts.rig["rig.json"] === "rig 2");
  expect(messages()).not.toMatch(/abort|closed/i);
});

it("takes a model as the export, even if it is named first", async () => {
  const { until, texts } = await startOnFiles(["out/hero.gltf", "rig.json"]);
  await until(() => true);
  expect([texts.rig, texts.export].map(Object.keys)).toEqual([["rig.json"], ["hero.gltf", "hero.bin"]]);
});

it.runIf(process.platform === "linux")("starts the browser on an address that works only once", async () => {
  const folder = scratchFolder();
  const [rig, browser, given] = ["rig.json", "browser", "given"].map((name) => join(folder, name));
  writeFileSync(rig, "rig 1");
  writeFileSync(browser, `#!/bin/sh\necho "$1" > '${given}'\n`, { mode: 0o755 });
  const { token } = await startView([rig], browser);
  await expect.poll(() => readFileSync(given, "utf8"), { timeout: 20_000 }).toMatch(/^http:.*\n$/);
  const address = readFileSync(given, "utf8").trim();
  expect(address).not.toContain(token);
  const visit = () => fetch(address, { redirect: "manual" });
  expect((await visit()).headers.get("location")).toBe(`/#view=${token}`);
  expect((await visit()).status).toBe(401);
});

it("ends at once if a file is not there", () => {
  const { status, stdout, stderr } = rigproof(["view", join(scratchFolder(), "lost.json"), "--no-open"]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/lost\.json: there is no such file/);
});
