// Blender's RNA paths, such as `pose.bones["Arm.L"].constraints[0].influence`.

/** A property's name, or what is between brackets. */
export type PathStep = string | { readonly key: string | number };

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const LONGEST_PATH = 4096;

/** Undefined if the text is not a path. */
export function parseDataPath(path: string): PathStep[] | undefined {
  if (path.length > LONGEST_PATH) return undefined;
  const step = /(?:^|\.)([A-Za-z_]\w*)|\["((?:[^"\\]|\\.)*)"\]|\[(\d+)\]/sy;
  const steps: PathStep[] = [];
  while (step.lastIndex < path.length) {
    const found = step.exec(path);
    if (!found) return undefined;
    const [, property, quoted, position] = found;
    const name = quoted?.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
    steps.push(property ?? { key: name ?? Number(position) });
  }
  return steps;
}
