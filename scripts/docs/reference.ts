// The text of docs/reference.md, from the table of operations and the command line's own definition.
import type { Command } from "commander";
import { describedOptions, helpOf } from "../../src/cli/flags.js";
import { buildProgram } from "../../src/cli/program.js";
import type { Operation } from "../../src/operations/operation.js";
import { OPERATIONS } from "../../src/operations/table.js";
import { table } from "./table.js";

type Row = readonly [name: string, meaning: string];

const meanings = (heading: string, rows: readonly Row[]): string => table([heading, "Meaning"], rows);

const optionRows = ({ options }: Operation): Row[] =>
  describedOptions(options).map(([name, described]) => [name, helpOf(described)]);

const flagRows = ({ options }: Command): Row[] =>
  options.filter((option) => !option.hidden).map((option) => [option.flags, option.description]);

const isAmong = (row: Row, rows: readonly Row[]): boolean => rows.some((other) => other.join() === row.join());

const usageOf = (command: Command): string => `\`rigproof ${command.name()} ${command.usage()}\``;

export function referencePage(): string {
  const commands = buildProgram().commands;
  const shared = optionRows(OPERATIONS[0]).filter((row) =>
    OPERATIONS.every((other) => isAmong(row, optionRows(other))),
  );
  const ownFlags = new Map<string, Row>();
  const onlyIn = (flags: string): string => {
    const owners = commands.filter(({ options }) => options.some((option) => option.flags === flags));
    return owners.length === 1 ? ` Only for \`${owners[0].name()}\`.` : "";
  };

  const sections = commands.flatMap((command) => {
    const operation = OPERATIONS.find(({ name }) => name === command.name());
    const heading = [`## ${command.name()}`, command.description()];
    if (!operation) return [...heading, usageOf(command), meanings("Flag", flagRows(command))];
    for (const option of command.options) {
      const isOwn = !option.hidden && !(option.name() in operation.options.shape);
      if (isOwn) ownFlags.set(option.flags, [option.flags, `${option.description}${onlyIn(option.flags)}`]);
    }
    return [
      ...heading,
      `\`POST /v1/${operation.name}\`, ${usageOf(command)}`,
      meanings(
        "Part",
        operation.parts.map(({ name, description }) => [name, description]),
      ),
      meanings(
        "Option",
        optionRows(operation).filter((row) => !isAmong(row, shared)),
      ),
    ];
  });

  const page = [
    "# Reference",
    "<!-- Made by `npm run docs` from the table of operations. -->",
    "Every operation, with its parts and options. [The interfaces](api.md) says how they are given.",
    "## Every operation",
    meanings("Option", shared),
    meanings("On the command line", [...ownFlags.values()]),
    ...sections,
  ];
  return `${page.filter(Boolean).join("\n\n")}\n`;
}
