import { CODES, type Code } from "./codes.js";
import { type Issue, type IssueDetails, IssueList } from "./issue-list.js";

const BRAND = Symbol.for("rigproof.Refusal");

/** Input that cannot be evaluated. Over HTTP it becomes a problem document with the same status and issues. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly [BRAND] = true;
  readonly code: Code;
  readonly status: number;

  /** The first issue is the cause. */
  constructor(
    readonly issues: readonly Issue[],
    status?: number,
  ) {
    super(issues[0].message);
    this.code = issues[0].code;
    this.status = status ?? CODES[this.code].status ?? 422;
  }
}

/** The bundled command line and the service that it loads each have a copy of the class, so `instanceof` would fail. */
export const isRefusal = (error: unknown): error is Refusal => BRAND in Object(error);

export function refusalOf(code: Code, message: string, details?: IssueDetails): Refusal {
  const issues = new IssueList();
  issues.add(code, message, details);
  return new Refusal(issues.toArray());
}

export function refuse(code: Code, message: string, details?: IssueDetails): never {
  throw refusalOf(code, message, details);
}

/** Ends a phase of checking: refuses if it found something that the next phase cannot work with. */
export function refuseIfBroken(issues: IssueList): void {
  const found = issues.toArray();
  const fatal = found.filter((issue) => CODES[issue.code].status !== undefined);
  if (fatal.length > 0) throw new Refusal([...fatal, ...found.filter((issue) => !fatal.includes(issue))]);
}

/** The issue, saying which file it is in unless it already does. */
export const inFile = (issue: Issue, file: string | undefined): Issue =>
  file === undefined || issue.file !== undefined ? issue : { ...issue, file };

/** What to throw for an error that was met in a file. */
export const errorInFile = (error: unknown, file: string | undefined): unknown =>
  error instanceof Refusal ? new Refusal(error.issues.map((issue) => inFile(issue, file))) : error;

/** Does work on one file, so that a refusal names it. */
export function withinFile<Result>(file: string | undefined, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw errorInFile(error, file);
  }
}
