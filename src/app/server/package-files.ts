import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// The package's own name finds its root from the sources and from dist alike.
const ROOT = dirname(createRequire(import.meta.url).resolve("rigproof/package.json"));

export const packagePath = (path: string): string => join(ROOT, path);

export const readPackageFile = (path: string): Buffer => readFileSync(packagePath(path));

export const readPackageJson = <Value>(path: string): Value => JSON.parse(readPackageFile(path).toString());
