import yargs from 'yargs';
import { invalid } from '../errors.js';
import { commands } from '../generated/commands.js';
import { table } from '../views/text.js';
import { type Command, GROUPS } from './command.js';
import { COMMON_FLAGS } from './flags.js';

/** The list of commands, or of those under one word such as 'trust'. */
export async function overview(under?: string): Promise<string> {
  const loaded = await Promise.all([...commands].map(async ([name, load]) => ({ name, ...(await load()).default })));
  const listed = loaded.filter(({ name }) => under === undefined || name.startsWith(`${under} `));
  const sections = GROUPS.map((group) => ({ group, rows: listed.filter((command) => command.group === group) }))
    .filter(({ rows }) => rows.length > 0)
    .map(
      ({ group, rows }) =>
        `${group}\n${table(
          rows.map(({ name, summary }) => [name.padEnd(17), summary]),
          '  ',
        )}`,
    );
  return ['usage: git handoff COMMAND [ARGUMENTS]', ...sections, "Run 'git handoff help COMMAND' for more."].join(
    '\n\n',
  );
}

export function commandHelp(name: string, command: Command): Promise<string> {
  const { summary, description, operands = [], trailing, flags, examples, reads, writes } = command;
  const usage = ['usage: git handoff', name, ...operands, '[FLAGS]', ...(trailing ? ['--', trailing] : [])].join(' ');
  return yargs([])
    .detectLocale(false)
    .help(false)
    .version(false)
    .usage([usage, summary, description].filter(Boolean).join('\n\n'))
    .options({ ...flags, ...COMMON_FLAGS })
    .epilog(`Examples:\n${examples.map((example) => `  ${example}`).join('\n')}\n\nReads: ${reads}\nWrites: ${writes}`)
    .getHelp();
}

export function unknownCommand(words: string[]): Error {
  return invalid('usage', `'${words.join(' ')}' is not a git handoff command`, { hint: "run 'git handoff help'" });
}
