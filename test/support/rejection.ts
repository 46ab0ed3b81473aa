import { expect } from "vitest";
import { Refusal } from "../../src/index.js";

/** The first issue of the refusal that a promise ends in. It fails the test if there is none. */
export async function rejectionOf(work: Promise<unknown>) {
  const error = await work.then(
    () => expect.unreachable("it was not refused"),
    (thrown) => thrown,
  );
  if (!(error instanceof Refusal)) throw error;
  return error.issues[0];
}
