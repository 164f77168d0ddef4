// The whole manual of the command line, as docs/commands.md and as the man page.
import { VERSION } from '../../generated/version.js';
import type { CommandTable } from '../command.js';
import { COMMON_FLAGS } from '../flags.js';
import {
  EXIT_STATUSES,
  flagRows,
  groupedCommands,
  MAIN_JOB,
  type NamedCommand,
  synopsis,
  TAGLINE,
  VARIABLES,
} from './catalog.js';
import { GIVEN_VARIABLES, LIMIT_ROWS, POLICY_SETTINGS, SETTINGS } from './settings.js';

type Rows = [term: string, meaning: string][];

const NAMING =
  'A task is named by its id, a unique prefix of that, or the id of one of its handoffs. It may be left out where only one can be meant: the one you hold, or the one waiting in this worktree. A file named - is standard input.';
const JSON_REPLY =
  'With --json, standard output is one object, also for usage errors. It has ok, then data and warnings, or an error with code, message, hint and data. The shape of each reply is in schemas/replies/.';
const IN_CONFIG = "Set these with 'git config'. They belong to this machine, and no change to the project alters them.";
const IN_POLICY = "These are the project's policy, and are read only from the file .handoffconfig on the target.";
const GIVEN = 'git-handoff sets these for the programs that it starts.';

export async function markdownReference(known: CommandTable): Promise<string> {
  const prose = (text: string): string => text.replace(/[\\<|*_[]/g, '\\$&');
  const rows = (headings: string, list: Rows): string[] =>
    list.length === 0
      ? []
      : [
          [
            `| ${headings} |`,
            '| --- | --- |',
            ...list.map(([term, meaning]) => `| \`${term}\` | ${prose(meaning)} |`),
          ].join('\n'),
        ];
  const code = (lines: string[]): string => ['```sh', ...lines, '```'].join('\n');
  const entry = (command: NamedCommand): string[] => [
    `### ${command.name}`,
    `\`${synopsis(command)}\``,
    prose(describe(command)),
    ...rows('Flag | Meaning', flagRows(command.flags, command.name)),
    code(command.examples),
  ];
  const groups = await groupedCommands(known);
  const link = ({ name }: NamedCommand): string => `[${name}](#${name.replace(' ', '-')})`;
  return [
    '# Command reference',
    "<!-- Generated from lib/cli/commands by 'npm run docs'. -->",
    [
      '| Area | Commands |',
      '| --- | --- |',
      ...groups.map(({ group, commands }) => `| ${group} | ${commands.map(link).join(', ')} |`),
    ].join('\n'),
    '## Every command',
    NAMING,
    ...rows('Flag | Meaning', flagRows(COMMON_FLAGS)),
    JSON_REPLY,
    ...rows('Exit | Meaning', EXIT_STATUSES),
    ...groups.flatMap(({ group, commands }) => [`## ${group} commands`, ...commands.flatMap(entry)]),
    '## Settings',
    IN_CONFIG,
    ...rows('Key | Meaning', SETTINGS),
    IN_POLICY,
    ...rows('Key | Meaning', POLICY_SETTINGS),
    '## Variables',
    ...rows('Variable | Meaning', VARIABLES),
    GIVEN,
    ...rows('Variable | Meaning', GIVEN_VARIABLES),
    '## Limits',
    ['| What | Limit |', '| --- | --- |', ...LIMIT_ROWS.map((cells) => `| ${cells.join(' | ')} |`)].join('\n'),
  ].join('\n\n');
}

export async function manPage(known: CommandTable): Promise<string> {
  const roff = (text: string): string =>
    `\\&${text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replaceAll("'", '\\(aq').replaceAll('…', '...').replaceAll('\n', '\n\\&')}`;
  const rows = (list: Rows): string[] =>
    list.flatMap(([term, meaning]) => ['.TP', `\\fB${roff(term)}\\fR`, roff(meaning)]);
  const code = (lines: string[]): string[] => ['.PP', '.RS 4', '.nf', ...lines.map(roff), '.fi', '.RE'];
  const section = (heading: string, ...lines: string[]): string[] => [
    heading.includes(' ') ? `.SH "${heading}"` : `.SH ${heading}`,
    ...lines,
  ];
  const entry = (command: NamedCommand): string[] => [
    `.SS "${roff(synopsis(command))}"`,
    roff(describe(command)),
    ...rows(flagRows(command.flags, command.name)),
    ...code(command.examples),
  ];
  return [
    `.TH GIT\\-HANDOFF 1 "" "git\\-handoff ${VERSION}" "Git Manual"`,
    '.nh',
    '.ad l',
    ...section('NAME', `git\\-handoff \\- ${TAGLINE}`),
    ...section('SYNOPSIS', '\\fBgit handoff\\fR COMMAND [ARGUMENTS]'),
    ...section(
      'DESCRIPTION',
      'An agent plans a goal, others do its tasks, and what passes the tests lands. You are asked only for decisions:',
      ...code(MAIN_JOB),
      '.PP',
      roff(NAMING),
      '.PP',
      roff(JSON_REPLY),
    ),
    ...section('OPTIONS', ...rows(flagRows(COMMON_FLAGS))),
    ...(await groupedCommands(known)).flatMap(({ group, commands }) =>
      section(`${group.toUpperCase()} COMMANDS`, ...commands.flatMap(entry)),
    ),
    ...section('EXIT STATUS', ...rows(EXIT_STATUSES)),
    ...section('CONFIGURATION', roff(IN_CONFIG), ...rows(SETTINGS), '.PP', roff(IN_POLICY), ...rows(POLICY_SETTINGS)),
    ...section('ENVIRONMENT', ...rows(VARIABLES), '.PP', roff(GIVEN), ...rows(GIVEN_VARIABLES)),
    ...section('LIMITS', ...rows(LIMIT_ROWS)),
    ...section('SEE ALSO', 'The pages in the docs folder of the package.'),
  ].join('\n');
}

function describe({ summary, description, reads, writes }: NamedCommand): string {
  return [`${summary}.`, description, `Reads ${reads}. Writes ${writes}.`].filter(Boolean).join(' ');
}
