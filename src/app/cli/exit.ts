// How a command ends: its exit code, its error in plain words, and what must be undone if it is cut short.

export const EXIT = { ok: 0, notOk: 1, unusable: 2 } as const;

/** A command that cannot be carried out as it was given: a missing file, no Blender, a bad place to write. */
export class UsageError extends Error {
  /** Each of `details` is printed on a line of its own. */
  constructor(
    message: string,
    readonly details: readonly string[] = [],
  ) {
    super(message);
  }
}

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "a part of the path is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
};

/** Rethrows a file system's error in plain words, and any other error as it is. */
export function failedTo(what: string): (error: unknown) => never {
  return (error) => {
    const { syscall, code = "" } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new UsageError(`Cannot ${what}: ${CAUSES[code] ?? code}.`);
  };
}

/** For a step whose failure only means that there is nothing to go by. */
export function attempt<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** For a synchronous step on the file system, whose error is put in plain words. */
export function mustDo<Result>(what: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    return failedTo(what)(error);
  }
}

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
