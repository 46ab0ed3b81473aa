import { expect, test } from "vitest";
import { importRig, verify } from "../../src/index.js";
import { GLB, RIG } from "../support/example-character.js";

const ZIP = `PK\x03\x04${"\0".repeat(26)}`;

test.each([
  ["COLLADA", '\ufeff<?xml version="1.0"?>\r\n<COLLADA version="1.4.1">'],
  ["Wavefront OBJ", "# Blender 5.2\n\n# www.blender.org\nmtllib hero.mtl\no Body\nv 0 0 0\n"],
  ["USD", "#usda 1.0\n"],
  ["USD", "PXR-USDC\0\0"],
  ["USD", `${ZIP}hero.usdc`],
  ["an archive", `${ZIP}hero.fbx\0`],
  ["BVH", "HIERARCHY\nROOT Hips\n"],
  ["a web page", "<!DOCTYPE html><html>"],
  ["Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n"],
])("%s is named for what it is, whatever its name and part", async (what, content) => {
  await expect(verify(content, { export: GLB })).rejects.toThrow(what);
  await expect(verify(RIG, { export: { name: "hero.fbx", content } })).rejects.toThrow(what);
  await expect(verify(RIG, { export: [GLB, { name: "walk", content }] })).rejects.toThrow(what);
});

test("the extension names a format that has no signature, and the refusal lists those that are read", async () => {
  await expect(importRig({ name: "HERO.STL", content: new Uint8Array(84) })).rejects.toThrow(
    /STL.*glTF, GLB, VRM, FBX/,
  );
});
