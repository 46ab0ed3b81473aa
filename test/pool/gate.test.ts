import { expect, test } from "vitest";
import { Gate } from "../../src/pool/gate.js";

const never = new AbortController().signal;

test("it admits in order, for as long as anything is left", async () => {
  const gate = new Gate(10, 60);
  const first = await gate.enter(10, never);
  const [large, small] = [gate.enter(9, never), gate.enter(2, never)];
  expect([gate.used, gate.waiting]).toEqual([10, 2]);
  first.resize(3);
  expect([gate.used, gate.waiting]).toEqual([12, 1]);
  (await large).release();
  await small;
  expect(gate.used).toBe(5);
});

test("a lease is given back only once", async () => {
  const gate = new Gate(10, 60);
  const lease = await gate.enter(25, never);
  lease.release();
  lease.release();
  lease.resize(5);
  expect(gate.used).toBe(0);
});

test("one who leaves the queue takes nothing", async () => {
  const gate = new Gate(1, 60);
  const [holder, leaver] = [gate.take(1), new AbortController()];
  const left = gate.enter(1, leaver.signal);
  leaver.abort(new Error("left"));
  await expect(left).rejects.toThrow("left");
  holder.release();
  expect([gate.used, gate.waiting]).toEqual([0, 0]);
});

test("one who waits too long is refused", async () => {
  const gate = new Gate(1, 0.01);
  gate.take(1);
  await expect(gate.enter(1, never)).rejects.toMatchObject({ code: "BUSY" });
});
