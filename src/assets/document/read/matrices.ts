// Matrices are first read as rows. Once all are in, their order is decided for the whole document.
import { isList } from "../../../../schemas/bulk-checks.js";
import type { Code } from "../../../core/issues/codes.js";
import { pointerTo } from "../../../core/issues/wording.js";
import type { Row, Rows } from "../../../core/math/matrix.js";
import { floatsReader } from "./bulk.js";
import { fieldName, type MatrixSite, type Reader, type Reading } from "./reading.js";

type Order = "row" | "column";

const readNumbers = floatsReader(4);

export const readMatrix: Reader<Rows> = (value, reading) => {
  const nested = isList(value) && isList(value[0]);
  if (!isList(value) || !(nested ? value.length === 3 || value.length === 4 : value.length === 16)) {
    return reading.invalid("four rows of four, three rows of four, or 16 numbers", value);
  }
  const numbers = readNumbers(value, reading);
  if (!numbers) return undefined;
  const row = (at: number): Row => [numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]];
  const rows: Rows = [row(0), row(4), row(8), numbers.length === 16 ? row(12) : [0, 0, 0, 1]];
  const written = !nested ? "flat" : numbers.length === 16 ? "nested" : "three-rows";
  reading.matrices.push({ rows, written, path: [...reading.path], bone: reading.bone });
  return rows;
};

/** Float32 arithmetic leaves this much where a zero should be. */
const NOISE = 1e-6;

const fillsLastColumn = ({ rows }: MatrixSite): boolean => [0, 1, 2].some((i) => Math.abs(rows[i][3]) > NOISE);
const fillsLastRow = ({ rows }: MatrixSite): boolean => [0, 1, 2].some((i) => Math.abs(rows[3][i]) > NOISE);
const isSymmetric = ({ rows }: MatrixSite): boolean =>
  rows.every((row, i) => row.every((value, j) => Math.abs(value - rows[j][i]) <= NOISE));

function transpose(rows: Rows): void {
  for (let i = 0; i < 4; i++) for (let j = 0; j < i; j++) [rows[i][j], rows[j][i]] = [rows[j][i], rows[i][j]];
}

function reportAt({ path, bone }: MatrixSite, reading: Reading, code: Code, cause: string): void {
  reading.issues.add(code, `${fieldName(path)} ${cause}.`, { pointer: pointerTo(path), bone }, cause);
}

/** Expected values are what is in doubt, so only the rig's own matrices are evidence. */
function guessOrder(own: readonly MatrixSite[], reading: Reading): Order {
  const ADVICE = "Set conventions.matrix_order";
  const whole = own.filter((site) => site.written !== "three-rows");
  const asRows = whole.find((site) => fillsLastColumn(site) && !fillsLastRow(site));
  const asColumns = whole.find((site) => fillsLastRow(site) && !fillsLastColumn(site));
  if (asRows && asColumns) {
    const cause = `is column-major, but ${fieldName(asRows.path)} is row-major. Write them all one way`;
    reportAt(asColumns, reading, "AMBIGUOUS_MATRIX_ORDER", cause);
  } else if (asColumns) {
    const cause = `is column-major, so every matrix was read that way. ${ADVICE}`;
    reportAt(asColumns, reading, "MATRIX_ORDER_GUESSED", cause);
    return "column";
  } else if (!own.some(fillsLastColumn)) {
    const open = reading.matrices.find((site) => site.written === "flat" && !isSymmetric(site));
    const cause = `could be rows or columns, and no translation in the rig tells which. ${ADVICE}`;
    if (open) reportAt(open, reading, "AMBIGUOUS_MATRIX_ORDER", cause);
  }
  return "row";
}

function requireAffine(site: MatrixSite, order: Order, reading: Reading): void {
  // Blender's inverse of a singular matrix is all zeros.
  const isAllZeros = site.rows.every((row) => row.every((value) => value === 0));
  if (isAllZeros || (!fillsLastRow(site) && Math.abs(site.rows[3][3] - 1) <= 1e-3)) site.rows[3] = [0, 0, 0, 1];
  else
    reportAt(site, reading, "INVALID_FIELD", `is not affine: read as ${order}-major, its last row is not 0, 0, 0, 1`);
}

/** Turns every matrix into rows, in place. Returns their order, unless nothing states or shows it. */
export function settleMatrixOrder(declared: Order | undefined, reading: Reading): Order | undefined {
  const own = reading.matrices.filter((site) => site.path[0] !== "expected");
  const order = declared ?? guessOrder(own, reading);
  if (reading.issues.toArray().some((issue) => issue.code === "AMBIGUOUS_MATRIX_ORDER")) return undefined;
  for (const site of reading.matrices) if (order === "column" && site.written !== "three-rows") transpose(site.rows);
  for (const site of own) requireAffine(site, order, reading);
  return declared || own.some((site) => site.written !== "three-rows" && fillsLastColumn(site)) ? order : undefined;
}
