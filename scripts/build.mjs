// Brings node_modules and dist up to date, and does nothing when they already are.
// It imports only Node's own modules, because on a fresh clone nothing else is there yet.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const SOURCES = ["src", "routes", "schemas", "assembly", "viewer", "scripts", "tsconfig.json", "package-lock.json"];
// Standard output may be a pipe that a caller reads, as `npm pack --json` does.
const TO_STDERR = { stdio: ["ignore", 2, 2] };

function fingerprint(paths) {
  const hash = createHash("sha256");
  const files = paths
    .filter(existsSync)
    .flatMap((path) =>
      statSync(path).isFile() ? [path] : readdirSync(path, { recursive: true }).map((name) => `${path}/${name}`),
    );
  for (const file of files.sort()) {
    if (statSync(file).isFile() && !file.endsWith(".generated.ts")) hash.update(file).update(readFileSync(file));
  }
  return hash.digest("hex");
}

/** Runs `work` unless `stamp` shows that it was already done for these inputs. */
function refresh(stamp, inputs, work) {
  const wanted = fingerprint(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  work();
  writeFileSync(stamp, wanted);
}

const node = (...args) => execFileSync(process.execPath, args, TO_STDERR);

try {
  refresh("node_modules/.installed", ["package-lock.json"], () => {
    // `prepare` runs inside npm's own install.
    if (!process.argv.includes("--no-install")) execSync("npm ci --include=dev --ignore-scripts", TO_STDERR);
  });
  if (!existsSync("src/runtime/skin/kernels.generated.ts")) rmSync("node_modules/.kernels", { force: true });
  refresh("node_modules/.kernels", ["assembly", "scripts/build-kernels.mjs"], () => node("scripts/build-kernels.mjs"));
  refresh("dist/.built", SOURCES, () => {
    rmSync("dist", { recursive: true, force: true });
    node("node_modules/typescript/bin/tsc");
    node("scripts/build-types.mjs");
    node("scripts/build-viewer.mjs");
    node("scripts/build-cli.mjs");
  });
} catch (error) {
  console.error(`The build failed: ${error.message}`);
  process.exitCode = 1;
}
