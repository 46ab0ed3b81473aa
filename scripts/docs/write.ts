// npm run docs: writes the generated pages. With --freeze, the OpenAPI document also becomes the released contract.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { openApiDocument } from "../../src/app/server/api.js";
import { packagePath } from "../../src/app/server/package-files.js";
import { CODES_PAGE } from "./codes.js";
import { referencePage } from "./reference.js";

const openApi = `${JSON.stringify(await openApiDocument(), null, 2)}\n`;
writeFileSync(packagePath("docs/openapi.json"), openApi);
writeFileSync(packagePath("docs/codes.md"), CODES_PAGE);
writeFileSync(packagePath("docs/reference.md"), referencePage());
if (process.argv.includes("--freeze"))
  writeFileSync(packagePath("test/contract/released-openapi.json.gz"), gzipSync(openApi));
