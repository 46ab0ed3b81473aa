// Compiles assembly/ into a TypeScript module that holds the bytes, so that nothing is read from disk at run time.
import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

let binary;
const { error, stderr } = await asc.main(
  ["assembly/index.ts", "--outFile", "kernels.wasm", "-O3", "--enable", "simd", "--runtime", "stub", "--importMemory"],
  {
    writeFile(_name, contents) {
      binary = contents;
    },
    // A call in these loops costs more than the work that it does.
    transforms: [{ afterCompile: () => binaryen.setAlwaysInlineMaxSize(400) }],
  },
);
if (error) throw new Error(`${error.message}\n${stderr}`);
writeFileSync(
  "src/skin/kernels.generated.ts",
  `// Made by scripts/build-kernels.mjs from assembly/.\nexport const KERNEL_BYTES = new Uint8Array([${binary}]);\n`,
);
