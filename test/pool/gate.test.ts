import { expect, test } from "vitest";
import { Gate } from "../../src/pool/gate.js";

const never = new AbortController().signal;

test("it admits in order, so a large request is not starved by small ones", async () => {
  const gate = new Gate(10, 60);
  const first = await gate.enter(6, never);
  const [large, small] = [gate.enter(9, never), gate.enter(2, never)];
  expect([gate.used, gate.waiting]).toEqual([6, 2]);
  first.release();
  expect([gate.used, gate.waiting]).toEqual([9, 1]);
  (await large).resize(8);
  await small;
  expect(gate.used).toBe(10);
});

test("more than the capacity is admitted alone, and a lease is given back only once", async () => {
  const gate = new Gate(10, 60);
  const lease = await gate.enter(25, never);
  lease.release();
  lease.release();
  lease.resize(5);
  expect(gate.used).toBe(0);
});

test("one who leaves the queue lets the next in", async () => {
  const gate = new Gate(10, 60);
  const leaver = new AbortController();
  gate.take(5);
  const [left, next] = [gate.enter(9, leaver.signal), gate.enter(5, never)];
  leaver.abort(new Error("left"));
  await expect(left).rejects.toThrow("left");
  await next;
  expect([gate.used, gate.waiting]).toEqual([10, 0]);
});

test("one who waits too long is refused", async () => {
  const gate = new Gate(1, 0.01);
  gate.take(1);
  await expect(gate.enter(1, never)).rejects.toMatchObject({ code: "BUSY" });
});
