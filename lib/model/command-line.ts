import { quote } from 'shlex';
import { invalid } from '../errors.js';
import type { CommandLine } from '../generated/types.js';

const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
const WORD = new RegExp(`(?:${QUOTED.source}|[^ \\t\\r\\n])+`, 'gs');

/** Words as a line to paste into a POSIX shell. A leading `~/` stands for the home folder, and stays unquoted. */
export function shellLine(words: string[]): string {
  return words.map((word) => (word.startsWith('~/') ? `~/${quote(word.slice(2))}` : quote(word))).join(' ');
}

/** A command for people to read, with its folder unless that is the root. */
export function commandText({ words, folder }: CommandLine): string {
  return `${shellLine(words)}${folder === '.' ? '' : ` (in ${folder})`}`;
}

/** Splits a line as a shell would. No shell will run the words, so what only a shell understands is refused. */
export function splitWords(line: string, field: string): string[] {
  const unquoted = line.replace(QUOTED, '_');
  if (/[|&;<>`\n]|\$[({\w]|^\s*\w+=/.test(unquoted.trimEnd())) {
    throw invalid('invalid-field', `${field} uses shell syntax, but is matched word for word and run without a shell`, {
      data: { field },
      hint: `name each command separately, or wrap the line: ${quote(`sh -c ${quote(line)}`)}`,
    });
  }
  const words = wordsOf(line);
  if (words.length > 0 && !/['"\\]/.test(unquoted)) return words;
  const problem = words.length > 0 ? 'a quote is not closed, or it ends in a backslash' : 'it is empty';
  throw invalid('invalid-field', `${field} is not a command: ${problem}`, { data: { field } });
}

/** The words of a line whose quotes are all closed. shlex's own `split` drops backslashes that a shell keeps. */
export function wordsOf(line: string): string[] {
  const words = (line.match(WORD) ?? []).filter((word) => word.replaceAll('\\\n', '') !== '');
  return words.map((word) => word.replace(QUOTED, unquote));
}

function unquote(_piece: string, escaped?: string, single?: string, double?: string): string {
  if (escaped !== undefined) return escaped === '\n' ? '' : escaped;
  return single ?? (double as string).replace(/\\(?:([$`"\\])|\n)/g, '$1');
}

/** The flags that every command takes may also come before its name. */
export function splitLeadingFlags(args: string[]): { leading: string[]; rest: string[] } {
  let index = 0;
  while (/^--(json|as|session)(=|$)/.test(args[index] ?? ''))
    index += /^--(as|session)$/.test(args[index] as string) ? 2 : 1;
  return { leading: args.slice(0, index), rest: args.slice(index) };
}
