// Compiles assembly/ into a TypeScript module that holds the bytes, so that nothing is read from disk at run time.
import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

async function compile(...flags) {
  let binary;
  const options = ["--outFile", "kernels.wasm", "-O3", "--enable", "simd", "--runtime", "stub", "--importMemory"];
  const { error, stderr } = await asc.main(["assembly/index.ts", ...options, ...flags], {
    writeFile(_name, contents) {
      binary = contents;
    },
    // A call in these loops costs more than the work that it does.
    transforms: [{ afterCompile: () => binaryen.setAlwaysInlineMaxSize(400) }],
  });
  if (error) throw new Error(`${error.message}\n${stderr}`);
  return `new Uint8Array([${binary}])`;
}

// A module takes either a memory that threads share or one that they do not.
const shared = ["--enable", "threads", "--sharedMemory", "--maximumMemory", "65536"];
writeFileSync(
  "src/runtime/skin/kernels.generated.ts",
  `// Made by scripts/build-kernels.mjs from assembly/.
export const KERNEL_BYTES = ${await compile()};
export const SHARED_KERNEL_BYTES = ${await compile(...shared)};
`,
);
