// The shell commands that only read. They may run in a guarded worktree, so that an agent can look before it resumes.
import { readPlainChain } from './plain-command.js';

type Test = (args: string[]) => boolean;

const always: Test = () => true;

/** `danger` matches the options that write a file or start a program. */
function without(danger: RegExp): Test {
  return (args) => !args.some((word) => danger.test(word));
}

function only(allowed: RegExp): Test {
  return (args) => args.every((word) => allowed.test(word));
}

function each(names: string, test: Test): [string, Test][] {
  return names.split(' ').map((name) => [name, test]);
}

// git accepts any abbreviation of --output, --ext-diff and --open-files-in-pager that is not ambiguous.
const gitQuery = without(/^--(ou|ext-)/);
const GIT_COMMANDS = new Map<string, Test>([
  ...each('blame cat-file describe diff diff-tree for-each-ref log ls-files ls-tree merge-base', gitQuery),
  ...each('rev-list rev-parse shortlog show show-ref status', gitQuery),
  ['grep', without(/^(--op|-\w*O)/)],
  ['branch', only(/^(-[arv]+|--(all|list|remotes|show-current))$/)],
  ['remote', only(/^-v$/)],
  ['stash', (args) => /^(list|show)$/.test(args[0] ?? '') && gitQuery(args)],
  ['worktree', ([action]) => action === 'list'],
]);

const PROGRAMS = new Map<string, Test>([
  ...each('cat cd diff grep head ls nl pwd stat tail wc', always),
  ['find', without(/^-(delete|exec|ok|fls|fprint)/)],
  ['rg', without(/^--(pre(=|$)|hostname-bin)/)],
  // Codex has no tool for reading, and prints a range of lines this way.
  ['sed', ([quiet, script = '', ...files]) => quiet === '-n' && /^[\d,$]+p$/.test(script) && without(/^-/)(files)],
  ['git', gitReads],
]);

function gitReads(words: string[]): boolean {
  let args = words;
  while (/^(-C|-P|--no-pager|--no-optional-locks)$/.test(args[0] ?? '')) args = args.slice(args[0] === '-C' ? 2 : 1);
  return GIT_COMMANDS.get(args[0] ?? '')?.(args.slice(1)) ?? false;
}

export function onlyReads(line: string): boolean {
  const commands = readPlainChain(line) ?? [];
  return commands.length > 0 && commands.every(([program = '', ...args]) => PROGRAMS.get(program)?.(args));
}
