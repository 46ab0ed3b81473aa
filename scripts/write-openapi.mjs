// Writes docs/openapi.json. With --freeze, also makes it the contract that later changes must not break.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { openApiDocument } from "../dist/src/server/openapi/document.js";

const text = `${JSON.stringify(openApiDocument(), null, 2)}\n`;
writeFileSync(new URL("../docs/openapi.json", import.meta.url), text);
if (process.argv.includes("--freeze")) {
  writeFileSync(new URL("../test/contract/released-openapi.json.gz", import.meta.url), gzipSync(text));
}
