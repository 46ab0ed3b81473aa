import { defineConfig } from "vitest/config";

// `unit` needs only Node. The others need Blender, a browser or a proxy, and run in .ci/run.
const NEEDS_TOOLS = "test/system/**";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [NEEDS_TOOLS],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: "system",
          include: [`${NEEDS_TOOLS}/*.test.ts`],
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
