// Splits shell text into simple commands. It errs towards finding a command: control flow is ignored.
import { wordsOf } from '../../../model/command-line.js';

const QUOTED = /\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"/.source;
const SUBSTITUTION = /\$\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|`([^`]*)`/g;
const COMMENT = new RegExp(`(${QUOTED})|(?<![^\\s;])#.*`, 'g');
const COMMAND = new RegExp(`(?:${QUOTED}|[<>]&|[^;&|()\\n])+`, 'g');
const HERE_DOCUMENT = /<<-? *['"]?(\w+)['"]?(.*)\n[\s\S]*?^\t*\1$/gm;
const REDIRECTION = /^\d*[<>]+&?/;

/** Stands for the output of a command, which is not known. */
const UNKNOWN = '$_';

export function simpleCommands(text: string): string[][] {
  const inner: string[][] = [];
  const outer = text
    .replace(HERE_DOCUMENT, '$2')
    .replace(COMMENT, '$1')
    .replace(SUBSTITUTION, (_, parenthesised?: string, backquoted?: string) => {
      // A `cd` in there does not outlast it.
      inner.push(...simpleCommands(parenthesised ?? backquoted ?? '').filter(([program]) => program !== 'cd'));
      return UNKNOWN;
    });
  const commands = (outer.match(COMMAND) ?? []).map((command) => withoutRedirections(wordsOf(command)));
  return [...inner, ...commands].filter((words) => words.length > 0);
}

/** Keeps the file that a command reads, as in `sh < script`. */
function withoutRedirections(words: string[]): string[] {
  return words.filter((word, index) => !REDIRECTION.test(word) && !/^\d*>+$/.test(words[index - 1] ?? ''));
}

/** Puts in the values of the variables that are known, and the defaults of those that are not. */
export function expand(word: string, variables: Map<string, string>): string {
  return word.replace(
    /\$(?:(\w+)|\{(\w+)(?::?[-=]([^}]*))?\})/g,
    (whole, plain?: string, braced?: string, fallback?: string) =>
      variables.get(plain ?? braced ?? '') ?? fallback ?? whole,
  );
}
