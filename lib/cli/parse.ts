import { Parser } from 'yargs/helpers';
import { type HandoffError, invalid } from '../errors.js';
import type { Flags, Input } from './command.js';
import { COMMON_FLAGS } from './flags.js';
import type { NamedCommand } from './manual/catalog.js';

/** Whatever a user types stays the text that was typed: no numbers, no nested objects, no `--no-x`. */
const PARSING = {
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
  'nargs-eats-options': true,
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'populate--': true,
  'short-option-groups': false,
  'strip-aliased': true,
} as const;

export interface Parsed extends Input<Flags> {
  flags: { json?: boolean; as?: string; session?: string; help?: boolean };
}

export async function parseArguments(command: NamedCommand, args: string[]): Promise<Parsed> {
  const declared: Flags = { ...command.flags, ...COMMON_FLAGS, help: { type: 'boolean' } };
  const named = (has: (option: Flags[string]) => unknown): string[] =>
    Object.keys(declared).filter((flag) => has(declared[flag] as Flags[string]));
  // Only yargs' parser is used here. Setting up the rest takes a fifth of a command's time, and only help needs it.
  const { argv, error } = Parser.detailed(args, {
    configuration: PARSING,
    alias: { help: 'h' },
    boolean: named(({ type }) => type === 'boolean'),
    string: named(({ type }) => type === 'string'),
    narg: Object.fromEntries(named(({ nargs }) => nargs).map((flag) => [flag, 1])),
  });
  const { _: words, '--': afterDashes = [], ...flags } = argv;
  if (flags.help) return { flags: { help: true }, operands: [], trailing: [] };
  if (error)
    throw usageError(command, error.message.replace(/^Not enough arguments following: (.*)/, '--$1 needs a value'));

  for (const [flag, value] of Object.entries(flags)) {
    if (!Object.hasOwn(declared, flag)) throw await unknownFlag(command, flag, Object.keys(declared));
    try {
      if (declared[flag]?.coerce) flags[flag] = declared[flag].coerce(value);
    } catch (cause) {
      throw usageError(command, `--${flag} ${(cause as Error).message}`);
    }
  }
  const trailing = command.trailing === undefined ? [] : (afterDashes as string[]);
  const operands = [...words, ...(command.trailing === undefined ? (afterDashes as string[]) : [])].map(String);
  assertOperands(command, operands);
  return { flags, operands, trailing } as Parsed;
}

function assertOperands(command: NamedCommand, given: string[]): void {
  const { operands: expected = [], trailing } = command;
  const missing = expected.filter((operand) => !operand.startsWith('['))[given.length];
  if (missing) throw usageError(command, `${missing} is required`);
  if (given.length <= expected.length || expected.at(-1)?.includes('...')) return;
  const remedy = trailing ? "put the command after '--'" : 'put quotes around text that has spaces';
  throw usageError(command, `too many arguments; ${expected.length > 0 ? remedy : 'this command takes none'}`);
}

async function unknownFlag(command: NamedCommand, flag: string, known: string[]): Promise<HandoffError> {
  // Text that starts with a dash may be a secret, so only what looks like a flag is repeated.
  if (!/^[\w-]{1,30}$/.test(flag))
    return usageError(command, "an argument starts with a dash; put '--' before text that does");
  const similar = (await import('./manual/suggest.js')).similarTo(flag, known).map((name) => `'--${name}'`);
  const message = `unknown option '${flag.length === 1 ? '-' : '--'}${flag}'`;
  return similar.length > 0
    ? invalid('usage', message, { hint: `did you mean ${similar.join(' or ')}?` })
    : usageError(command, message);
}

function usageError({ name }: NamedCommand, message: string): HandoffError {
  return invalid('usage', message, { hint: `run 'git handoff ${name} -h'` });
}
