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
