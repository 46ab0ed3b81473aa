// The text of docs/reference.md, from the table of operations and the command line's own definition.
import type { Command } from "commander";
import { describedOptions, helpOf } from "../../src/app/cli/flags.js";
import { buildProgram } from "../../src/app/cli/program.js";
import { type Operation, RIG_PART } from "../../src/app/operations/operation.js";
import { OPERATIONS } from "../../src/app/operations/table.js";
import { table } from "./table.js";

type Row = readonly [name: string, meaning: string];

const meanings = (heading: string, rows: readonly Row[]): string => table([heading, "Meaning"], rows);

const isAmong = (row: Row, rows: readonly Row[]): boolean => rows.some((other) => other.join() === row.join());

const operationOf = (command: Command): Operation | undefined => OPERATIONS.find(({ name }) => name === command.name());

const optionRows = ({ options }: Operation): Row[] =>
  describedOptions(options).map(([name, described]) => [name, helpOf(described)]);

const OPTIONS = OPERATIONS.flatMap(optionRows);

/** A command's options, then its own flags. A flag that stands for an option has the option's name. */
function rowsOf(command: Command): Row[] {
  const operation = operationOf(command);
  const options = operation ? optionRows(operation) : [];
  const flags = command.options
    .filter((flag) => !flag.hidden && !options.some(([name]) => name === flag.name().replace(/^no-/, "")))
    .map((flag): Row => {
      const asOption: Row = [flag.name(), flag.description];
      return isAmong(asOption, OPTIONS) ? asOption : [flag.flags, flag.description];
    });
  return [...options, ...flags];
}

const listed = (start: string, rows: readonly Row[]): string =>
  rows.length > 0 ? `${start} ${rows.map(([name]) => `\`${name.replace(/^-\w, | [<[].*/g, "")}\``).join(", ")}.` : "";

function sectionOf(command: Command, usual: readonly Row[], shared: readonly Row[]): string[] {
  const operation = operationOf(command);
  const rows = rowsOf(command).filter((row) => !operation || !isAmong(row, usual));
  const isDescribedAbove = (row: Row): boolean => isAmong(row, [...usual, ...shared]);
  const also = rows.filter(isDescribedAbove);
  const lacked = operation ? usual.filter(([name]) => !rowsOf(command).some(([own]) => own === name)) : [];
  const parts = (operation?.parts ?? [])
    .filter((part) => part !== RIG_PART)
    .map(({ name, description }) => `- \`${name}\`: ${description}`);
  return [
    `## ${command.name()}`,
    command.description(),
    `${operation ? `\`POST /v1/${operation.name}\`, ` : ""}\`rigproof ${command.name()} ${command.usage()}\``,
    parts.join("\n"),
    meanings(
      "Option",
      rows.filter((row) => !isDescribedAbove(row)),
    ),
    [listed("It also takes", also), listed("It does not take", lacked)].join(" ").trim(),
  ];
}

export function referencePage(): string {
  const { commands } = buildProgram();
  const all = commands.flatMap(rowsOf);
  const ofOperations = commands.filter(operationOf).map(rowsOf);
  const countOf = (row: Row): number => ofOperations.filter((rows) => isAmong(row, rows)).length;
  const usual = ofOperations[0].filter((row) => countOf(row) > ofOperations.length / 2);
  const repeated = all.filter((row, at) => isAmong(row, all.slice(0, at)) && !isAmong(row, usual));
  // Where a name has two meanings, only one is shared, so that the name finds one row.
  const shared = [...new Map(repeated)];
  const page = [
    "# Reference",
    "<!-- Made by `npm run docs` from the table of operations. -->",
    "Each operation is [a route, a command and a function](api.md). On the command line, `--no-NAME` turns off an option that is on by default. A name that starts with a dash is only for the " +
      "command line. The part `rig` is a [rig document](rig-document.md).",
    "## Common options",
    "An operation takes these unless its section says otherwise.",
    meanings("Option", usual),
    "## Options that several share",
    meanings("Option", shared),
    ...commands.flatMap((command) => sectionOf(command, usual, shared)),
  ];
  return `${page.filter(Boolean).join("\n\n")}\n`;
}
