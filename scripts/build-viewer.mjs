// Bundles the viewer, with three.js, into dist/viewer/page.
import { copyFileSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const OUT = "dist/viewer/page";
const BUNDLED = ["three", "cborg"];

const licenceOf = (name) => `/*! ${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n*/`;

await build({
  entryPoints: [
    { in: "viewer/main.ts", out: "viewer" },
    { in: "viewer/styles/viewer.css", out: "viewer" },
  ],
  outdir: OUT,
  bundle: true,
  minify: true,
  // Pages on disk share this file, and can load it only as a plain script.
  format: "iife",
  target: "es2023",
  banner: { js: BUNDLED.map(licenceOf).join("\n") },
  logLevel: "warning",
});
copyFileSync("viewer/index.html", `${OUT}/index.html`);
