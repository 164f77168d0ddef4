// Which shell commands may run in a guarded worktree. Whatever this cannot read with certainty is not plain.
import { splitLeadingFlags, wordsOf } from '../../model/command-line.js';
import { WORKER_VERBS } from '../verbs.js';

const BARE = String.raw`[\w@%+=:,./~^-]|[^\0-\xa0\u2018-\u201f]`;
// PowerShell takes typographic quotes for the plain ones, and a backslash does not protect a quote there.
const SINGLE_QUOTED = String.raw`'[^'\u2018-\u201b]*'`;
const DOUBLE_QUOTED = String.raw`"(?:[^"$\x60\\\u201c-\u201e]|\\\w)*"`;
const WORDS = `(?:[ \\t]|${BARE}|${SINGLE_QUOTED}|${DOUBLE_QUOTED})+`;
const PLAIN = new RegExp(`^${WORDS}$`);
// Models often merge or discard a command's errors, which writes no file.
const LINK_OF_CHAIN = new RegExp(String.raw`(${WORDS}?)(?: 2>(?:&1|/dev/null) *)?(?:\|\|?|&&|;|$)`, 'gy');
const LONGEST_LINE = 256 * 1024;

/** Verbs that start no program and write no working file, except that `resume --apply` does once it holds the claim. */
const HARMLESS = new Set([
  ...WORKER_VERBS,
  ...`cat check doctor export help inbox inspect list log prime ready redact scan show status summary trust verify
  version whoami`.split(/\s+/),
]);

/** Verbs that are harmless unless an argument matches the pattern, which makes them run a command or write a file. */
const HARMLESS_WITHOUT = new Map([
  ['capture', /^--(required|$)/],
  ['board', /^--html/],
]);

export interface PlainCommand {
  /** 'cd', or a verb of git handoff. */
  verb: string;
  /** What `git -C` named. */
  folder: string;
  /** The values of --as and --session. */
  agent?: string;
  session?: string;
}

/** One `git handoff` command that runs nothing else, or a lone `cd`, without which an agent could not even leave. */
export function readPlainCommand(line: string): PlainCommand | undefined {
  if (line.length > LONGEST_LINE || !PLAIN.test(line.trim())) return undefined;
  const words = wordsOf(line);
  if (words[0] === 'cd' && words.length === 2) return { verb: 'cd', folder: '.' };
  const [, folder = '.'] = words[0] === 'git' && words[1] === '-C' ? words.splice(1, 2) : [];
  const args =
    words[0] === 'git-handoff' ? words.slice(1) : words[0] === 'git' && words[1] === 'handoff' && words.slice(2);
  if (!args) return undefined;
  const [first = 'help'] = splitLeadingFlags(args).rest;
  // Any other flag in the verb's place gets help or a usage error.
  const verb = first.startsWith('-') ? 'help' : first;
  const danger = HARMLESS_WITHOUT.get(verb);
  const harmless = danger ? !args.some((word) => danger.test(word)) : HARMLESS.has(verb);
  if (!harmless) return undefined;
  return { verb, folder, agent: flagValue(args, '--as'), session: flagValue(args, '--session') };
}

/** The words of each command in a line that only joins plain commands with `|`, `&&`, `||` or `;`. */
export function readPlainChain(line: string): string[][] | undefined {
  if (line.length > LONGEST_LINE) return undefined;
  const commands = [...line.trim().matchAll(LINK_OF_CHAIN)];
  const isWhole = commands.map(([text]) => text).join('') === line.trim();
  return isWhole ? commands.map(([, words = '']) => wordsOf(words)) : undefined;
}

export function flagValue(args: string[], flag: string): string | undefined {
  const index = args.findIndex((word) => word === flag || word.startsWith(`${flag}=`));
  if (index < 0) return undefined;
  return args[index] === flag ? args[index + 1] : args[index]?.slice(flag.length + 1);
}
