import { expect, test } from "vitest";
import { Semaphore } from "../../src/app/pool/semaphore.js";

const never = new AbortController().signal;

test("it admits in order, for as long as anything is left", async () => {
  const semaphore = new Semaphore(10, 60);
  const first = await semaphore.enter(10, never);
  const [large, small] = [semaphore.enter(9, never), semaphore.enter(2, never)];
  expect([semaphore.used, semaphore.waiting]).toEqual([10, 2]);
  first.resize(3);
  expect([semaphore.used, semaphore.waiting]).toEqual([12, 1]);
  (await large).release();
  await small;
  expect(semaphore.used).toBe(5);
});

test("a lease is given back only once", async () => {
  const semaphore = new Semaphore(10, 60);
  const lease = await semaphore.enter(25, never);
  lease.release();
  lease.release();
  lease.resize(5);
  expect(semaphore.used).toBe(0);
});

test("one who leaves the queue takes nothing", async () => {
  const semaphore = new Semaphore(1, 60);
  const [holder, leaver] = [semaphore.take(1), new AbortController()];
  const left = semaphore.enter(1, leaver.signal);
  leaver.abort(new Error("left"));
  await expect(left).rejects.toThrow("left");
  holder.release();
  expect([semaphore.used, semaphore.waiting]).toEqual([0, 0]);
});

test("one who waits too long is refused", async () => {
  const semaphore = new Semaphore(1, 0.01);
  semaphore.take(1);
  await expect(semaphore.enter(1, never)).rejects.toMatchObject({ code: "BUSY" });
});

test("a lower rank goes first, and equal ranks in their order", async () => {
  const semaphore = new Semaphore(1, 60);
  const first = semaphore.take(1);
  const order: number[] = [];
  const waiting = [5, 1, 5, 1].map(async (rank, index) => {
    const lease = await semaphore.enter(1, new AbortController().signal, rank);
    order.push(index);
    lease.release();
  });
  first.release();
  await Promise.all(waiting);
  expect(order).toEqual([1, 3, 0, 2]);
});
