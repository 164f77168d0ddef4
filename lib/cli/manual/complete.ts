import { AGENT_NAMES } from '../../agents/registry.js';
import { splitLeadingFlags } from '../../model/command-line.js';
import type { CommandTable, Flags } from '../command.js';
import { COMMON_FLAGS } from '../flags.js';
import { commandFor, groupedCommands, placeholderOf } from './catalog.js';

const TASK_FLAGS = ['after', 'parent', 'task'];

/** What the last of `words` could become. An empty answer leaves the shell to offer files. */
export async function completions(
  known: CommandTable,
  words: string[],
  taskNames: () => Promise<string[]>,
): Promise<string[]> {
  const partial = words.at(-1) ?? '';
  const found = await candidates(known, words.slice(0, -1), partial, taskNames);
  return [...new Set(found)].filter((word) => word.startsWith(partial));
}

async function candidates(
  known: CommandTable,
  before: string[],
  partial: string,
  taskNames: () => Promise<string[]>,
): Promise<string[]> {
  if (before.includes('--')) return [];
  const { rest } = splitLeadingFlags(before);
  const words = rest[0] === 'help' ? rest.slice(1) : rest;
  const command = await commandFor(known, words);
  const flags: Flags = { ...command?.flags, ...COMMON_FLAGS };
  const takesValue = (word = ''): boolean => word.startsWith('--') && flags[word.slice(2)]?.nargs !== undefined;

  if (takesValue(before.at(-1))) {
    const flag = (before.at(-1) as string).slice(2);
    if (TASK_FLAGS.includes(flag)) return taskNames();
    if (placeholderOf(command?.name ?? '', flag) === 'AGENT') return AGENT_NAMES;
    // A flag with a few choices lists them at the end of its description.
    return /: ([\w-]+(?:, [\w-]+)*)$/.exec(flags[flag]?.describe ?? '')?.[1]?.split(', ') ?? [];
  }
  if (partial.startsWith('-')) return Object.keys(flags).map((flag) => `--${flag}`);
  if (!command) return nextWords(known, words);

  const given = words.filter((word, index) => !word.startsWith('-') && !takesValue(words[index - 1]));
  const operand = command.operands?.[given.length - command.name.split(' ').length] ?? '';
  if (operand.includes('|')) return operand.split('|');
  return /^\[?(ID|PARENT)\]?$/.test(operand) ? taskNames() : [];
}

/** The words that can follow these in a command's name. */
async function nextWords(known: CommandTable, words: string[]): Promise<string[]> {
  const paths = (await groupedCommands(known)).flatMap((group) => group.commands.map((each) => each.name.split(' ')));
  return paths
    .filter((path) => words.every((word, index) => path[index] === word))
    .flatMap((path) => path[words.length] ?? []);
}
