import { quote } from 'shlex';
import { invalid } from '../errors.js';
import type { CommandLine } from '../generated/types.js';
import { failFast, hasOpenQuote, hasOperator, needsShell, wordsOf } from './shell-syntax.js';

export { wordsOf };

/** The shell's `$0` for a line of the policy. It heads the shell's own errors, and marks the command as such a line. */
const POLICY_LINE = '.handoffconfig';

/** Words as a line to paste into a POSIX shell. A leading `~/` stands for the home folder, and stays unquoted. */
export function shellLine(words: string[]): string {
  return words.map((word) => (word.startsWith('~/') ? `~/${quote(word.slice(2))}` : quote(word))).join(' ');
}

/** A command for people to read, with its folder unless that is the root. */
export function commandText(command: CommandLine): string {
  const { words, folder } = command;
  return `${shellScriptOf(command) ?? shellLine(words)}${folder === '.' ? '' : ` (in ${folder})`}`;
}

/** A line of the policy as a command. Only a line that needs a shell gets one, so any other matches its plain words. */
export function policyCommand(line: string): CommandLine {
  const words = checkedWords(line, 'the command');
  return { words: needsShell(line) ? ['sh', '-c', line, POLICY_LINE] : words, folder: '.' };
}

/** The line as the policy has it, if the command is one that a shell runs. */
export function shellScriptOf({ words }: Pick<CommandLine, 'words'>): string | undefined {
  const [program, flag, script, name] = words;
  return words.length === 4 && program === 'sh' && flag === '-c' && name === POLICY_LINE ? script : undefined;
}

/** Splits a line as a shell would. No shell will run the words, so what only a shell understands is refused. */
export function splitWords(line: string, field: string): string[] {
  if (!hasOperator(line)) return checkedWords(line, field);
  const script = failFast(line);
  const other = script ? `wrap the line: ${quote(`sh -c ${quote(script)}`)}` : 'put the line in a script';
  throw invalid('invalid-field', `${field} uses shell syntax, but is matched word for word and run without a shell`, {
    data: { field },
    hint: `name each command separately, or ${other}`,
  });
}

function checkedWords(line: string, field: string): string[] {
  const words = wordsOf(line);
  if (words.length > 0 && !hasOpenQuote(line)) return words;
  const problem = words.length > 0 ? 'a quote is not closed, or it ends in a backslash' : 'it is empty';
  throw invalid('invalid-field', `${field} is not a command: ${problem}`, { data: { field } });
}

/** The flags that every command takes may also come before its name. */
export function splitLeadingFlags(args: string[]): { leading: string[]; rest: string[] } {
  let index = 0;
  while (/^--(json|as|session)(=|$)/.test(args[index] ?? ''))
    index += /^--(as|session)$/.test(args[index] as string) ? 2 : 1;
  return { leading: args.slice(0, index), rest: args.slice(index) };
}
