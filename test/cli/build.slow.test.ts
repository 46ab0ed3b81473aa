// `build` from rig documents, which needs no Blender.
import { appendFileSync, copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repositoryPath, scratchFolder } from "../support/blender.js";
import { rigproof } from "../support/cli.js";

function project(exports: unknown) {
  const folder = scratchFolder();
  const at = (name: string) => join(folder, name);
  for (const name of ["a.json", "b.json"]) copyFileSync(repositoryPath("examples/arm.json"), at(name));
  writeFileSync(at("rigproof.json"), JSON.stringify({ exports }));
  return { at, build: (...flags: string[]) => rigproof(["build", folder, ...flags]) };
}

test("build makes what is missing or out of date, and replaces another's file only by force", () => {
  const { at, build } = project("{name}.glb");
  writeFileSync(at("b.glb"), "mine");
  expect(build()).toMatchObject({ status: 1, stdout: expect.stringMatching(/failed b.glb: .*--force/) });
  expect(readFileSync(at("b.glb"), "utf8")).toBe("mine");

  const made = statSync(at("a.glb")).mtimeMs;
  expect(build("--force")).toMatchObject({ status: 0, stdout: expect.stringContaining("1 built, 1 up to date.") });
  expect(statSync(at("a.glb")).mtimeMs).toBe(made);

  appendFileSync(at("a.json"), "\n");
  rmSync(at("b.glb"));
  expect(build().stdout).toContain("2 built.");
});

test("build refuses a damaged record, and two sources with one export", () => {
  const { at, build } = project("same.glb");
  expect(build()).toMatchObject({ status: 1, stdout: expect.stringContaining("would hold two outputs") });
  writeFileSync(at("rigproof.lock"), "<<<<<<< HEAD\n");
  expect(build()).toMatchObject({ status: 2, stderr: expect.stringContaining("rigproof.lock is not as") });
});
