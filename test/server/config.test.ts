import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { commandLimits, cpuQuota, readConfig, SETTINGS } from "../../src/app/server/config.js";
import { repositoryPath } from "../support/blender.js";

const [MiB, GiB] = [2 ** 20, 2 ** 30];
const machine = { cpus: 4, memory: 16 * GiB };

test("with no settings it listens on loopback, with the contract's limits", () => {
  expect(readConfig({ PORT: "", RIGPROOF_TOKEN: "" }, machine)).toMatchObject({
    host: "127.0.0.1",
    port: 3000,
    token: undefined,
    workers: 4,
    work_seconds: 60,
    limits: DEFAULT_LIMITS,
  });
});

test.each(Object.keys(DEFAULT_LIMITS))("the limit on %s can be set", (name) => {
  const { limits } = readConfig({ [`RIGPROOF_${name.toUpperCase()}`]: "77" }, machine);
  expect(limits).toEqual({ ...DEFAULT_LIMITS, [name]: 77 });
});

test("the pool and the limits fit the container", () => {
  expect(readConfig({}, { cpus: 64, memory: GiB })).toMatchObject({
    workers: 2,
    budget_bytes: 64 * MiB,
    limits: { body_bytes: 64 * MiB, reply_bytes: 128 * MiB },
  });
  expect(readConfig({}, { cpus: 2, memory: 2 * GiB }).limits).toEqual(DEFAULT_LIMITS);
  expect(readConfig({}, { cpus: 2, memory: 256 * MiB }).workers).toBe(1);
  expect(readConfig({}, { cpus: 64, memory: 256 * GiB }).workers).toBe(8);
});

test("every bad setting is named, and a token's value is not", () => {
  const read = () => readConfig({ PORT: "http", RIGPROOF_BONES: "0", RIGPROOF_TOKEN: "open sesame" }, machine);
  expect(read).toThrow(/PORT.*RIGPROOF_TOKEN.*RIGPROOF_BONES/);
  expect(read).not.toThrow(/sesame/);
});

test.each([
  [{ "cpu.max": "150000 100000\n" }, 1.5],
  [{ "cpu.max": "max 100000\n" }, Number.POSITIVE_INFINITY],
  [{ "cpu.cfs_quota_us": "200000\n", "cpu.cfs_period_us": "100000\n" }, 2],
  [{ "cpu.cfs_quota_us": "-1\n", "cpu.cfs_period_us": "100000\n" }, Number.POSITIVE_INFINITY],
  [{}, Number.POSITIVE_INFINITY],
])("the CPU quota of %j is %d", (files: Record<string, string>, cores) => {
  expect(cpuQuota((path) => files[path.split("/").pop()!] ?? "")).toBe(cores);
});

test("the manual lists every setting, with its default and its meaning", () => {
  const page = readFileSync(repositoryPath("docs/deployment.md"), "utf8");
  const rows = SETTINGS.map(
    ({ variable, byDefault, description }) =>
      `| \`${variable}\` | ${byDefault === undefined ? "" : `\`${byDefault}\` `}| ${description} |`,
  );
  expect(page.match(/^\| `(HOST|PORT|RIGPROOF_\w+)`.*/gm)).toEqual(rows);
});

test("a command's limits on size come from the memory, unless a variable sets them", () => {
  const machine = { cpus: 2, memory: 4 * 2 ** 30 };
  expect(commandLimits({}, machine)).toMatchObject({ body_bytes: 2 ** 30, vertices: 2 ** 23 });
  expect(commandLimits({ RIGPROOF_BODY_BYTES: "1000" }, machine).body_bytes).toBe(1000);
});
