// Bundles the command line, since Node takes far longer to load hundreds of modules than a few, and writes the JSON
// Schema of rigproof.json. The library, the service and the worker threads run from the modules that tsc wrote.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { build } from "esbuild";
import { z } from "zod";
import { projectSchema } from "../dist/schemas/project.js";

/** Process managers and container commands name this folder's main.js, so it does not follow the source's layout. */
const OUT = "dist/src/cli";
/** The packages that every command loads. The others stay in node_modules. */
const BUNDLED = ["zod", "commander", "gl-matrix", "cborg", "fflate", "jsonc-parser", "fastest-levenshtein"];

function licenceOf(name) {
  const file = readdirSync(`node_modules/${name}`).find((each) => each.startsWith("LICENSE"));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8").trim()}\n`;
}

const fromOutput = (path) => `./${relative(OUT, path).replaceAll("\\", "/")}`;

const plugin = {
  name: "rigproof",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === "entry-point" || BUNDLED.includes(path.split("/")[0]) ? undefined : { path, external: true },
    );
    // The service's plugins must share its copy of zod.
    onResolve({ filter: /\/server\// }, ({ path, kind, resolveDir }) =>
      kind === "dynamic-import" ? { path: fromOutput(`${resolveDir}/${path}`), external: true } : undefined,
    );
    onLoad({ filter: /\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8")
        // A module finds a worker's file beside its own place, not the bundle's.
        .replaceAll("import.meta.url", `new URL(${JSON.stringify(fromOutput(path))}, import.meta.url).href`)
        // Only in this form can the unused parts of zod, such as its translations, be left out.
        .replace('import { z } from "zod"', 'import * as z from "zod"'),
    }));
  },
};

await build({
  entryPoints: ["dist/src/app/cli/main.js"],
  outdir: OUT,
  chunkNames: "bundled-[name]-[hash]",
  bundle: true,
  splitting: true,
  platform: "node",
  format: "esm",
  mainFields: ["module", "main"],
  // Names are kept, so that a stack trace can still be read.
  minifyWhitespace: true,
  lineLimit: 200,
  // Commander is CommonJS, and requires Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  plugins: [plugin],
  logLevel: "warning",
});
writeFileSync(`${OUT}/bundled-licences.txt`, BUNDLED.map(licenceOf).join("\n\n"));

const schema = z.toJSONSchema(projectSchema, { target: "draft-7" });
writeFileSync("dist/rigproof.schema.json", `${JSON.stringify({ ...schema, allowComments: true }, null, 2)}\n`);
