// What must be undone if the process ends in the middle of its work.

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const pending = new Set<() => void>();

/** A handler cannot run during a long computation, so there is one only while something is pending. */
function listen(method: "on" | "off"): void {
  process[method]("exit", cleanUpAll);
  for (const signal of SIGNALS) process[method](signal, endBy);
}

function cleanUpAll(): void {
  for (const cleanUp of [...pending].reverse()) cleanUp();
}

function endBy(signal: NodeJS.Signals): void {
  cleanUpAll();
  listen("off");
  process.kill(process.pid, signal);
}

/** Runs `cleanUp`, which must be synchronous, when the work ends or the process does. */
export async function withCleanup<Result>(cleanUp: () => void, work: () => Promise<Result>): Promise<Result> {
  if (pending.size === 0) listen("on");
  pending.add(cleanUp);
  try {
    return await work();
  } finally {
    cleanUp();
    pending.delete(cleanUp);
    if (pending.size === 0) listen("off");
  }
}
