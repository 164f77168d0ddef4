import yargs from 'yargs';
import { table } from '../../views/text.js';
import type { CommandTable } from '../command.js';
import { COMMON_FLAGS } from '../flags.js';
import { flagRows, groupedCommands, MAIN_JOB, type NamedCommand, synopsis, TAGLINE } from './catalog.js';

const WIDEST_HELP = 100;

/** The list of commands, or of those under one word such as 'trust'. */
export async function overview(known: CommandTable, family?: string): Promise<string> {
  const groups = await groupedCommands(known);
  const width = Math.max(...groups.flatMap(({ commands }) => commands.map(({ name }) => name.length)));
  const sections = groups.flatMap(({ group, commands }) => {
    const listed = commands.filter(({ name }) => family === undefined || name.startsWith(`${family} `));
    return listed.length > 0
      ? `${group}\n${table(
          listed.map(({ name, summary }) => [name.padEnd(width), summary]),
          '  ',
        )}`
      : [];
  });
  return [
    `usage: git handoff ${family ? `${family} ` : ''}COMMAND [ARGUMENTS]`,
    ...(family ? sections : [TAGLINE, ...sections, `The main job\n${indented(MAIN_JOB)}`]),
    "Run 'git handoff help COMMAND' for a command's flags and examples, or 'git handoff --help' for the manual.",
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
    ['Flags', flagRows(flags)],
    ['Flags of every command', flagRows(COMMON_FLAGS)],
  ] as const) {
    for (const [usage, describe] of rows) layout.option(usage.slice(2), { describe, group });
  }
  return `${await layout.getHelp()}\n\nExamples\n${indented(examples)}`;
}

function indented(lines: string[]): string {
  return lines.map((line) => `  ${line}`).join('\n');
}
