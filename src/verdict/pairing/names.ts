// The option `names`: what the rig's bones, meshes and actions are called in the export.

/** The names to look for, in order. A pattern for the bones need not fit the meshes, so the rig's own name follows it. */
export type Renamer = (name: string) => string[];

/** Each entry is `Rig=Export`. A star on both sides stands for any text, as in `*=mixamorig:*`. */
export function renamerOf(entries: readonly string[] = []): Renamer {
  const pairs = entries.map(
    (entry) => [entry.slice(0, entry.indexOf("=")), entry.slice(entry.indexOf("=") + 1)] as const,
  );
  const exact = new Map(pairs);
  const patterns = pairs
    .map(([from, to]) => [from.split("*"), to.split("*")])
    .filter(([from, to]) => from.length === 2 && to.length === 2);
  return (name) => {
    const known = exact.get(name);
    if (known !== undefined) return [known];
    for (const [[start, end], [newStart, newEnd]] of patterns) {
      const rest = name.slice(start.length);
      if (name.startsWith(start) && rest.endsWith(end))
        return [newStart + rest.slice(0, rest.length - end.length) + newEnd, name];
    }
    return [name];
  };
}
