import { quote, split } from 'shlex';
import { invalid } from '../errors.js';

/** Words as a line to paste into a POSIX shell. A leading `~/` stands for the home folder, and stays unquoted. */
export function shellLine(words: string[]): string {
  return words.map((word) => (word.startsWith('~/') ? `~/${quote(word.slice(2))}` : quote(word))).join(' ');
}

/** Splits a line as a shell would. No shell will run the words, so what only a shell understands is refused. */
export function splitWords(line: string, field: string): string[] {
  const unquoted = line.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, '_');
  if (/[|&;<>`\n]|\$[({\w]|^\s*\w+=/.test(unquoted.trimEnd())) {
    throw invalid('invalid-field', `${field} uses shell syntax, but is matched word for word and run without a shell`, {
      data: { field },
      hint: `name each command separately, or wrap the line: ${quote(`sh -c ${quote(line)}`)}`,
    });
  }
  try {
    const words = split(line);
    if (words.length === 0) throw new Error('it is empty');
    return words;
  } catch (cause) {
    throw invalid('invalid-field', `${field} is not a command: ${(cause as Error).message}`, {
      data: { field },
      cause,
    });
  }
}
