import yargs from 'yargs';
import { table } from '../../views/table.js';
import type { CommandTable } from '../command.js';
import { COMMON_FLAGS } from '../flags.js';
import { ALSO, flagRows, groupedCommands, MAIN_JOB, type NamedCommand, NIGHT, synopsis, TAGLINE } from './catalog.js';

const WIDEST_HELP = 100;
const NARROWEST_SUMMARY = 20;

export function everydayHelp(): string {
  const sections = Object.entries(NIGHT).map(
    ([heading, rows]) =>
      `${heading}\n${indented(Object.entries(rows).map(([name, text]) => `${name.padEnd(9)}${text}`))}`,
  );
  return [
    'usage: git handoff COMMAND [ARGUMENTS]',
    TAGLINE,
    ...sections,
    Object.entries(ALSO)
      .map(([purpose, names]) => `${purpose}: ${names.join(', ')}`)
      .join('\n'),
    "Run 'git handoff help COMMAND' for a command's flags and examples,\n'git handoff help --all' for every command,\nor 'git handoff --help' for the manual.",
  ].join('\n\n');
}

/** The list of all commands, or of those under one word such as 'trust'. */
export async function overview(known: CommandTable, columns: number, family?: string): Promise<string> {
  const groups = await groupedCommands(known);
  const width = Math.max(...groups.flatMap(({ commands }) => commands.map(({ name }) => name.length)));
  const room = Math.max(NARROWEST_SUMMARY, Math.min(columns, WIDEST_HELP) - width - 4);
  const sections = groups.flatMap(({ group, commands }) => {
    const listed = commands.filter(({ name }) => family === undefined || name.startsWith(`${family} `));
    const rows = listed.flatMap(({ name, summary }) =>
      wrap(summary, room).map((line, index) => [(index === 0 ? name : '').padEnd(width), line]),
    );
    return rows.length > 0 ? `${group}\n${table(rows, '  ')}` : [];
  });
  return [
    `usage: git handoff ${family ? `${family} ` : ''}COMMAND [ARGUMENTS]`,
    ...(family ? sections : [TAGLINE, ...sections, `A night\n${indented(MAIN_JOB)}`]),
    "Run 'git handoff help COMMAND' for a command's flags and examples,\nor 'git handoff --help' for the manual.",
  ].join('\n\n');
}

/** yargs wraps the text and lines up the flags. Examples are left whole, so that they can be pasted. */
export async function commandHelp(command: NamedCommand, columns: number): Promise<string> {
  const { summary, description, flags, examples, reads, writes } = command;
  const layout = yargs([])
    .detectLocale(false)
    .help(false)
    .version(false)
    .wrap(Math.min(columns, WIDEST_HELP))
    .usage([`usage: ${synopsis(command)}`, `${summary}.`, description].filter(Boolean).join('\n\n'))
    .epilog(`Reads ${reads}.\nWrites ${writes}.`);
  for (const [group, rows] of [
    ['Flags', flagRows(flags, command.name)],
    ['Flags of every command', flagRows(COMMON_FLAGS)],
  ] as const) {
    for (const [usage, describe] of rows) layout.option(usage.slice(2), { describe, group });
  }
  return `${await layout.getHelp()}\n\nExamples\n${indented(examples)}`;
}

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}

function indented(lines: string[]): string {
  return lines.map((line) => `  ${line}`).join('\n');
}
