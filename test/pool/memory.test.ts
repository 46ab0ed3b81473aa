import { expect, test, vi } from "vitest";
import { MemoryLedger } from "../../src/app/pool/memory.js";
import { Reservation } from "../../src/app/pool/reservation.js";

const MiB = 2 ** 20;
const never = new AbortController().signal;

/** 1536 MiB less 96 for the main thread, 5 × 48 for the others, 128 for kept rigs and 72 for bodies leaves 1000 MiB. */
function ledgerWith(users: number, queue_seconds = 60) {
  const settings = { workers: 2, streams: 2, memory_bytes: 2048 * MiB, budget_bytes: 72 * MiB, queue_seconds };
  const ledger = new MemoryLedger(settings, () => 0);
  const tasks = Array.from({ length: users }, () => ({ steady: false, terminate: vi.fn() }));
  for (const task of tasks) ledger.open(task);
  const reserve = (index: number, mib: number, signal = never) => ledger.reserve(tasks[index], mib * MiB, signal);
  const stoppedAt = (mib: number) => {
    ledger.residentBytes = () => mib * MiB;
    ledger.checkResident();
    ledger.residentBytes = () => 0;
    return tasks.map(({ terminate }) => terminate.mock.calls.map(([reason]) => reason.code).join());
  };
  return { ledger, tasks, reserve, stoppedAt, state: () => [ledger.reserved / MiB, ledger.waiting] };
}

test("work that does not fit waits, and later work does not pass it", async () => {
  const { ledger, tasks, reserve, state } = ledgerWith(3);
  await reserve(0, 600);
  const waiting = [reserve(1, 600), reserve(2, 100)];
  expect(state()).toEqual([600, 2]);
  ledger.close(tasks[0]);
  await Promise.all(waiting);
  expect(state()).toEqual([700, 0]);
});

test("an estimate over the capacity runs alone", async () => {
  const { reserve, state } = ledgerWith(2, 0.01);
  await reserve(0, 5000);
  await expect(reserve(1, 20)).rejects.toMatchObject({ code: "BUSY" });
  expect(state()).toEqual([1000, 0]);
});

test("two that each wait for the other's memory go one after the other, oldest first", async () => {
  const { ledger, tasks, reserve, state } = ledgerWith(2);
  await Promise.all([reserve(0, 200), reserve(1, 100)]);
  const younger = reserve(1, 950);
  await reserve(0, 1000);
  expect(state()).toEqual([1100, 1]);
  ledger.close(tasks[0]);
  await younger;
  expect(state()).toEqual([950, 0]);
});

test("one that stops waiting lets the next in", async () => {
  const { reserve, state } = ledgerWith(3);
  const leaver = new AbortController();
  await reserve(0, 600);
  const [left, next] = [reserve(1, 600, leaver.signal), reserve(2, 100)];
  leaver.abort(new Error("left"));
  await expect(left).rejects.toThrow("left");
  await next;
  expect(state()).toEqual([700, 0]);
});

test("past 80% of the plan, a task that is alone is refused for good", () => {
  const { stoppedAt } = ledgerWith(1);
  expect(stoppedAt(1638)).toEqual([""]);
  expect(stoppedAt(1639)).toEqual(["LIMIT_EXCEEDED"]);
});

test("among several, the largest that is still growing is stopped, once, and told to try again", async () => {
  const { tasks, reserve, stoppedAt } = ledgerWith(3);
  await Promise.all([reserve(0, 500), reserve(1, 100), reserve(2, 300)]);
  tasks[0].steady = true;
  expect(stoppedAt(1700)).toEqual(["", "", "BUSY"]);
  expect(stoppedAt(1710)).toEqual(["", "", "BUSY"]);
});

test("a worker asks for the sum of each purpose's largest need, and refuses what can never fit", () => {
  const granted = new Int32Array(new SharedArrayBuffer(4));
  const asked: number[] = [];
  const postMessage = ({ bytes }: { bytes: number }) => {
    asked.push(bytes / MiB);
    granted[0] = 1;
  };
  const reservation = new Reservation({ port: { postMessage } as any, granted, memoryCapacity: 1000 * MiB });
  reservation.forInput(MiB);
  for (const mib of [100, 50, 200]) reservation.forWork("Baking", mib * MiB);
  reservation.forInput(100 * MiB);
  expect(asked).toEqual([128, 224, 1808]);
  expect(() => reservation.forWork("Baking", 1001 * MiB)).toThrow("Baking needs about 1001 MiB");
});
