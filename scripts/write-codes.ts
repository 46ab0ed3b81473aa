import { writeFileSync } from "node:fs";
import { CODES_PAGE } from "./codes-page.js";

writeFileSync(new URL("../docs/codes.md", import.meta.url), CODES_PAGE);
