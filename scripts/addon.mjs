// Packs blender/rigproof as one zip that installs as an extension (Blender 4.2 and later) or as an add-on.
// Usage: node scripts/addon.mjs [OUTPUT.zip]
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";

const root = new URL("../", import.meta.url);
const source = new URL("blender/rigproof/", root);
const { version } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
const output = process.argv[2] ?? `rigproof-${version}.zip`;

const files = { "rigproof/LICENSE": readFileSync(new URL("LICENSE", root)) };
for (const name of readdirSync(source, { recursive: true }).sort()) {
  const path = name.replaceAll("\\", "/");
  if (/\.(py|toml)$/.test(path)) files[`rigproof/${path}`] = readFileSync(new URL(path, source));
}
writeFileSync(output, zipSync(files));
console.log(output);
