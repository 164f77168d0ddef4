import yargs from 'yargs';
import { invalid } from '../errors.js';
import type { Command, Flags, Input } from './command.js';
import { COMMON_FLAGS } from './flags.js';

/** Whatever a user types stays the text that was typed: no numbers, no nested objects, no `--no-x`. */
const PARSING = {
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
  'nargs-eats-options': true,
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'populate--': true,
} as const;

export interface Parsed extends Input<Flags> {
  flags: { json?: boolean; as?: string; session?: string; help?: boolean };
}

export function parseArguments(name: string, command: Command, args: string[]): Parsed {
  const declared: Flags = { ...command.flags, ...COMMON_FLAGS, help: { type: 'boolean', alias: 'h' } };
  const usageError = (message: string): Error => invalid('usage', message, { hint: `run 'git handoff ${name} -h'` });
  const uncoerced = Object.entries(declared).map(([flag, { coerce: _, ...option }]) => [flag, option]);
  const {
    _: words,
    $0: _program,
    '--': afterDashes = [],
    ...flags
  } = yargs(args)
    .detectLocale(false)
    .parserConfiguration(PARSING)
    .help(false)
    .version(false)
    .options(Object.fromEntries(uncoerced) as Flags)
    .strictOptions()
    .fail((message) => {
      throw usageError(
        message
          .replace(/^Unknown argument(s?): /, 'unknown option$1: ')
          .replace(/^Not enough arguments following: (.*)/, '--$1 needs a value'),
      );
    })
    .parseSync();

  // Coerced here, because yargs would drop the name of the flag from the message.
  for (const [flag, { coerce }] of Object.entries(declared)) {
    try {
      if (coerce && flags[flag] !== undefined) flags[flag] = coerce(flags[flag]);
    } catch (error) {
      throw usageError(`--${flag} ${(error as Error).message}`);
    }
  }
  const trailing = (afterDashes as unknown[]).map(String);
  const operands = [...words.map(String), ...(command.trailing ? [] : trailing)];
  const expected = command.operands ?? [];
  const missing = expected.filter((operand) => !operand.startsWith('['))[operands.length];
  if (missing && !flags.help) throw usageError(`${missing} is required`);
  if (operands.length > expected.length && !expected.at(-1)?.includes('...') && !flags.help) {
    const remedy = command.trailing ? "put the command after '--'" : 'put quotes around text that has spaces';
    throw usageError(`too many arguments; ${expected.length > 0 ? remedy : 'this command takes none'}`);
  }
  return { flags, operands, trailing: command.trailing ? trailing : [] } as Parsed;
}
