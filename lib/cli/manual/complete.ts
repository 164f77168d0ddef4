import type { CommandTable } from '../command.js';
import { COMMON_FLAGS } from '../flags.js';
import { commandFor, groupedCommands } from './catalog.js';

const TASK_FLAGS = ['--after', '--parent', '--task'];
const AGENT_FLAGS = ['--as', '--to', '--from'];
const AGENTS = ['claude', 'codex', 'pi'];

/** What the last of `words` could become. An empty answer leaves the shell to offer files. */
export async function completions(
  known: CommandTable,
  words: string[],
  taskNames: () => Promise<string[]>,
): Promise<string[]> {
  const partial = words.at(-1) ?? '';
  const before = words.slice(0, -1);
  const found = await candidates(known, before[0] === 'help' ? before.slice(1) : before, partial, taskNames);
  return [...new Set(found)].filter((word) => word.startsWith(partial));
}

async function candidates(
  known: CommandTable,
  before: string[],
  partial: string,
  taskNames: () => Promise<string[]>,
): Promise<string[]> {
  const command = await commandFor(known, before);
  if (!command) {
    const paths = (await groupedCommands(known)).flatMap((group) => group.commands.map((each) => each.name.split(' ')));
    return paths
      .filter((path) => before.every((word, index) => path[index] === word))
      .flatMap((path) => path[before.length] ?? []);
  }
  if (before.includes('--')) return [];
  const flags = Object.entries({ ...command.flags, ...COMMON_FLAGS });
  const previous = before.at(-1) as string;
  const awaited = flags.find(([flag, option]) => `--${flag}` === previous && 'nargs' in option)?.[1];
  if (awaited) {
    if (TASK_FLAGS.includes(previous)) return taskNames();
    // A flag with a few choices lists them at the end of its description.
    return AGENT_FLAGS.includes(previous)
      ? AGENTS
      : (/: ([\w-]+(?:, [\w-]+)+)$/.exec(awaited.describe ?? '')?.[1]?.split(', ') ?? []);
  }
  if (partial.startsWith('-')) return flags.map(([flag]) => `--${flag}`);
  const [operand = ''] = command.operands ?? [];
  if (operand.includes('|')) return operand.split('|');
  return /^\[?(ID|PARENT)\]?$/.test(operand) ? taskNames() : [];
}
