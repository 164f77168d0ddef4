// What a line of text means to a POSIX shell. Nothing here runs one.
import { quote } from 'shlex';

const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
const WORD = new RegExp(`(?:${QUOTED.source}|[^ \\t\\r\\n])+`, 'gs');

const OPERATOR = /[|&;<>`\n]|\$[({\w]|^\s*\w+=/;
const EXPANSION = /[*?()]|\[[^\s\]]+\]|\{[^\s}]*,[^\s}]*\}|\$[@#$!-]|(^|\s)#/;
const BUILT_IN = /^\s*(!|\.|:|cd|command|eval|exec|exit|export|set|source|type|ulimit|umask|unset)(\s|$)/;
const COMPOUND = /(^|[;&|(])\s*(for|while|until|if|case|\{)\s/;
const SHELL = /^(ba|da|z)?sh$/;

/** The line with each quoted or escaped piece blanked out, so that only its syntax shows. Positions stay the same. */
export function syntaxOf(line: string): string {
  return line.replace(QUOTED, (piece) => '_'.repeat(piece.length));
}

export function hasOpenQuote(line: string): boolean {
  return /['"\\]/.test(syntaxOf(line));
}

/** Whether the line joins commands, redirects, or uses a variable outside quotes. */
export function hasOperator(line: string): boolean {
  return OPERATOR.test(syntaxOf(line).trimEnd());
}

/** Whether a shell would do more with the line than split it into words and start a program. */
export function needsShell(line: string): boolean {
  const syntax = syntaxOf(line);
  const doubleQuoted = [...line.matchAll(QUOTED)].map((match) => match[3]?.replace(/\\./gs, '_') ?? '');
  return (
    hasOperator(line) ||
    EXPANSION.test(syntax) ||
    BUILT_IN.test(syntax) ||
    doubleQuoted.some((text) => /`|\$[({\w@#$!?*-]/.test(text))
  );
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

/**
 * The line, rewritten so that it fails if any of its commands does: after `one; two` a shell reports only how `two` ended.
 * Undefined where no simple rewriting gives that. A hint may suggest only what this returns.
 */
export function failFast(line: string): string | undefined {
  const syntax = syntaxOf(line);
  const [program = '', flag, script, ...rest] = wordsOf(line);
  if (SHELL.test(program) && flag === '-c' && script && rest.length === 0 && !hasOperator(line)) {
    const inner = failFast(script);
    return inner && (inner === script ? line : `${program} -c ${quote(inner)}`);
  }
  if (/[^&<>|]&(?![&>])/.test(syntax)) return undefined;
  // `set -e` overlooks a failure before `&&`, and one that `!` makes.
  if (COMPOUND.test(syntax)) return /&&|(^|;|\bdo|\bthen)\s*!\s/.test(syntax) ? undefined : `set -e; ${line}`;
  const commands = [...syntax.matchAll(/[^;\n]+/g)]
    .map(({ index, 0: text }) => line.slice(index, index + text.length).trim())
    .filter(Boolean);
  // `one && two || true` would pass when `one` fails.
  const hasFallback = (command: string): boolean => syntaxOf(command).includes('||');
  if (commands.length > 1 && syntax.includes('(') && commands.some(hasFallback)) return undefined;
  return commands.map((command, index) => (index > 0 && hasFallback(command) ? `(${command})` : command)).join(' && ');
}
