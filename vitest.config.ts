import { defineConfig } from "vitest/config";

// `npm test` runs `unit`, and .ci/run all three. Only `system` needs more than Node: Blender, a browser or a proxy.
const SLOW = "test/**/*.slow.test.ts";
const NEEDS_TOOLS = "test/system/**";

const inNode = {
  // Loading the sources again for each file takes longer than most files' tests. So a support module is
  // loaded once for many files: it must not register hooks on import, or hand out data that tests change.
  isolate: false,
  unstubGlobals: true,
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.ts"], exclude: [SLOW, NEEDS_TOOLS], ...inNode } },
      { test: { name: "slow", include: [SLOW], ...inNode } },
      { test: { name: "system", include: [`${NEEDS_TOOLS}/*.test.ts`], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
