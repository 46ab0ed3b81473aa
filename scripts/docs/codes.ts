import { CAUSES } from "../../src/core/issues/causes.js";
import { CODES } from "../../src/core/issues/codes.js";
import { table } from "./table.js";

const codes = Object.entries(CODES);
const findings = (wanted: string): string =>
  table(
    ["Code", "Meaning"],
    codes.flatMap(([code, { status, severity, summary }]) => (!status && severity === wanted ? [[code, summary]] : [])),
  );
const refusals = codes.flatMap(([code, { status, summary }]) => (status ? [[code, status, summary]] : []));
const causes = Object.entries(CAUSES).map(([code, { summary }]) => [code, summary]);

/** The text of docs/codes.md. */
export const CODES_PAGE = `# Codes and causes

<!-- Made by \`npm run docs\` from the registries in src/core/issues. -->

A released code keeps its meaning. A later release may add codes. See also [reading a report](report.md).

## Issues

These appear in a report's \`issues\`. Only an error makes \`ok\` false, and \`allow\` turns it into a warning.

### Errors

${findings("error")}

### Warnings

${findings("warning")}

### Information

${findings("info")}

## Causes

These appear in a report's \`causes\`, each with a \`fix\` that fits the file. [Debugging](debugging.md) says how they are found.

${table(["Cause", "Meaning"], causes)}

## Refusals

These end a request. \`verify\` answers with a report, and status 200, when the fault is in a rig that it could parse.

${table(["Code", "Status", "Meaning"], refusals)}
`;
