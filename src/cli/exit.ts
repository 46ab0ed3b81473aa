export const EXIT = { ok: 0, notOk: 1, unusable: 2 } as const;

/** A command that cannot be carried out as it was given: a missing file, no Blender, a bad place to write. */
export class UsageError extends Error {}

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
};

/** Rethrows a file system's error in plain words, and any other error as it is. */
export function failedTo(what: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (!error.syscall) throw error;
    throw new UsageError(`Cannot ${what}: ${CAUSES[error.code ?? ""] ?? error.code}.`);
  };
}
