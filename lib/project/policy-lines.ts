// Compares a line of the policy, as a person reads it, with the value that git makes of it. git cuts a line at `;` and `#`,
// drops double quotes and rewrites backslashes, all in silence. A line that this would change is refused, with the line to write.
import { type HandoffError, invalid } from '../errors.js';
import type { CommandLine } from '../generated/types.js';
import { policyCommand } from '../model/command-line.js';
import { failFast, hasOpenQuote, syntaxOf } from '../model/shell-syntax.js';

export interface Setting {
  /** As the file spells it, without its section. */
  key: string;
  /** What follows the `=` in the file, with its continuation lines. */
  written: string;
  /** What git makes of that. */
  value: string;
}

const ASSIGNMENT = /^\s*(?:\[.*?\]\s*)?([a-z]+)\s*=(.*)$/is;
const WHOLLY_QUOTED = /^"(?:[^"\\]|\\.)*"$/s;
/** Double quotes around these characters mean nothing to a shell, so dropping them changes nothing. */
const NEEDLESS_QUOTES = /"[\w@%+=:,./-]+"/g;
const PATHSPEC_MAGIC = /^:\([^)]*\)/;
const BRACE_LIST = /\{([^{}]*)\}/;
const MOST_BRACES = 3;

/** The setting that starts on a line, counted from 1. */
export function settingAt(lines: string[], number: number, value: string): Setting {
  let line = lines[number - 1] ?? '';
  for (let next = number; /(?<!\\)(\\\\)*\\$/.test(line) && next < lines.length; next++)
    line = line.slice(0, -1) + lines[next];
  const [, key = '', written = ''] = ASSIGNMENT.exec(line) ?? [];
  return { key, written: withoutComment(written).trim(), value };
}

export function commandOf(setting: Setting): CommandLine {
  const alteration = alterationOf(setting.written);
  if (alteration) throw mendCommand(setting, alteration);
  return policyCommand(setting.value);
}

/** One path or pattern. In double quotes it may have spaces. */
export function pathOf(setting: Setting): string {
  const { key, written, value } = setting;
  const isQuoted = WHOLLY_QUOTED.test(written);
  const text = isQuoted ? value : written;
  const isList = isQuoted ? isQuotedList(text) : /[\s,;|{'"]/.test(text.replace(PATHSPEC_MAGIC, ''));
  if (!isList && !alterationOf(written)) return value;
  const paths = pathsIn(text);
  const lines = paths.map((path) => lineFor(key, path, /[\s,;|{'"#]/.test(path)));
  if (paths.length < 2) throw mend('git would not read this as the path that it looks like', lines);
  const whole = `if it is one path, write: ${lineFor(key, `/${text.replace(/^\//, '')}`, true)}`;
  throw mend(`'${key}' takes one path, and this is a list`, lines, whole);
}

/** The error for a line that git itself refuses, as it does most backslashes. */
export function badSyntax(setting: Setting): HandoffError {
  const problem = "it is not in git's config syntax";
  const { key, written } = setting;
  if (/^(require|setup)$/i.test(key) && !hasOpenQuote(written)) return mendCommand(setting, problem);
  const isPath = /^(protect|keep|tests)$/i.test(key) && written.includes('\\');
  return mend(problem, isPath ? pathsIn(written).map((path) => lineFor(key, path, /\s/.test(path))) : []);
}

/** A comment starts where a shell would start one: at a `#` that begins a word, outside quotes. */
function withoutComment(written: string): string {
  const start = syntaxOf(written).search(/(?<=^|\s)#/);
  return start < 0 ? written : written.slice(0, start);
}

/** What git would do to the text that its writer is unlikely to expect. */
function alterationOf(written: string): string | undefined {
  if (WHOLLY_QUOTED.test(written)) return undefined;
  const plain = written.replace(/\\["\\]/g, '_').replace(NEEDLESS_QUOTES, '_');
  const [cut] = /#|;(?!\s*$)/.exec(plain.replace(/"[^"]*"/g, '_')) ?? [];
  if (cut) return `git would drop all that follows '${cut}'`;
  if (plain.includes('"')) return 'git would drop the double quotes';
  const [sequence] = /\\[btn]/.exec(plain) ?? [];
  return sequence && `git would turn '${sequence}' into a control character`;
}

function mendCommand({ key, written }: Setting, problem: string): HandoffError {
  // A quoted command that more text follows keeps its quotes as git's own.
  const meant = written.replace(/^"([^"]*)"(?=\s*(;|$))/, '$1').replace(/\\(["\\])/g, '$1');
  const command = failFast(meant);
  const comment = /\s;\s/.test(syntaxOf(meant)) ? "if what follows ';' is a comment, start it with '#'" : undefined;
  if (command) return mend(problem, [lineFor(key, command, /[;#"\\]/.test(command))], comment);
  return mend(
    problem,
    [lineFor(key, 'sh check.sh', false)],
    'check.sh is then a script that fails if any command does',
  );
}

/** Quotes let a path have spaces, but a list in quotes is still a list. A leading slash says that it is one path. */
function isQuotedList(text: string): boolean {
  if (/^\/(?!.*\s\/)/.test(text)) return false;
  return /[/*]\s|\s[/*.]|\.[a-z]+\s|[,;|]|^'/.test(text.replace(PATHSPEC_MAGIC, ''));
}

/** The paths that a list names, in any of the usual spellings. */
function pathsIn(list: string): string[] {
  const items = list.replace(/^\[(.*)\]$/, '$1').match(/"[^"]*"|'[^']*'|(?::\([^)]*\)|\{[^}]*\}|\\ |[^\s,;|])+/g) ?? [];
  return items
    .map((item) => item.replace(/^(["'])(.*)\1$/, '$2'))
    .map((item) => item.replaceAll('\\ ', ' ').replaceAll('\\', '/'))
    .flatMap(expandBraces);
}

function expandBraces(path: string): string[] {
  const braces = BRACE_LIST.exec(path);
  // Each pair of braces multiplies the paths, so a line of many is left as it is.
  if (!braces || path.split('{').length > MOST_BRACES + 1) return [path];
  const choices = (braces[1] as string).split(',');
  return choices.flatMap((choice) => expandBraces(path.replace(BRACE_LIST, () => choice.trim())));
}

function lineFor(key: string, value: string, isQuoted: boolean): string {
  return `${key} = ${isQuoted ? `"${value.replace(/["\\]/g, '\\$&')}"` : value}`;
}

function mend(problem: string, lines: string[], otherwise?: string): HandoffError {
  const hint = [...lines.map((line) => `write: ${line}`), ...(otherwise ? [otherwise] : [])].join('\n');
  return invalid('bad-policy', problem, { data: { write: lines }, hint: hint || undefined });
}
