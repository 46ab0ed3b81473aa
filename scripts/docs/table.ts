type Cells = readonly (string | number)[];

const line = (cells: Cells): string => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;

/** A Markdown table whose first column is code; nothing if there are no rows. */
export function table(heads: Cells, rows: readonly Cells[]): string {
  const body = rows.map(([name, ...rest]) => [`\`${name}\``, ...rest]);
  return rows.length === 0 ? "" : [heads, heads.map(() => "---"), ...body].map(line).join("\n");
}
