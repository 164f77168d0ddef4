// Reads `.handoffconfig`. git parses the syntax. Anything in doubt is refused, since a misread policy is a lower gate.
import { HandoffError, invalid, refused } from '../errors.js';
import type { CommandLine } from '../generated/types.js';
import { complaintOf, type Git } from '../git/git.js';
import { changedPaths } from '../git/merge.js';
import { EMPTY_TREE } from '../git/objects.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../limits.js';
import { splitWords } from '../model/command-line.js';
import { oneLine } from '../views/text.js';
import { decodeText } from '../workspace/input.js';

export const POLICY_FILE = '.handoffconfig';

export interface Policy {
  /** These must pass for every task, besides its own. */
  require: CommandLine[];
  /** These prepare a new worktree. */
  setup: CommandLine[];
  /** Ignored paths that stay between checks, beside the dependencies. */
  keep: string[];
  /** More paths that count as tests, beside the usual names. */
  tests: string[];
  approvals: number;
  /** The names or fingerprints of the only keys that may approve. Empty lets any key. */
  reviewers: string[];
  /** Pathspecs. A change there needs an approval. */
  protect: string[];
  method: 'squash' | 'rebase';
}

export function defaultPolicy(): Policy {
  return { require: [], setup: [], keep: [], tests: [], approvals: 0, reviewers: [], protect: [], method: 'squash' };
}

const MOST_APPROVALS = 10;
const QUOTING_HINT =
  "git's config syntax drops double quotes, and starts a comment at ';' or '#'; write: KEY = \"sh -c 'one; two'\"";

/** Each setting takes one value, with the line that it stood on, and throws if that will not do. */
const SETTINGS: Record<string, (policy: Policy, value: string, source: { git: Git; line: string }) => unknown> = {
  'handoff.require': (policy, value, { line }) => policy.require.push(commandOf(value, line)),
  'handoff.setup': (policy, value, { line }) => policy.setup.push(commandOf(value, line)),
  'handoff.keep': (policy, value) => policy.keep.push(value),
  'handoff.tests': (policy, value) => policy.tests.push(value),
  'handoff.reviewer': (policy, value) => policy.reviewers.push(value),
  'handoff.approvals': (policy, value) => {
    if (!/^\d+$/.test(value) || Number(value) > MOST_APPROVALS) throw bad(`approvals must be 0 to ${MOST_APPROVALS}`);
    policy.approvals = Number(value);
  },
  'handoff.method': (policy, value) => {
    if (value !== 'squash' && value !== 'rebase') throw bad('method must be squash or rebase');
    policy.method = value;
  },
  'handoff.protect': async (policy, value, { git }) => {
    // As in .gitignore, a leading slash is the root. git itself would look outside the repository.
    const pathspec = value.replace(/^\/(?=.)/, '');
    if (/^[:/]|\.\./.test(pathspec)) await changedPaths(git, EMPTY_TREE, EMPTY_TREE, [pathspec]);
    policy.protect.push(pathspec);
  },
};

/** `where` says which copy of the file this is, such as "on origin/main". */
export async function parsePolicy(git: Git, bytes: Buffer, where: string): Promise<Policy> {
  let line: number | null = null;
  try {
    assertBytesWithin('the file', bytes.length, LIMITS.policy);
    const text = decodeText(bytes, 'the file');
    const parsed = await git.run(['config', '--file', '-', '--no-includes', '--list', '-z'], { input: text });
    line = Number(/bad config line (\d+)/.exec(parsed.stderr)?.[1]) || null;
    if (parsed.status !== 0) throw bad(line ? "it is not in git's config syntax" : complaintOf(parsed));
    const entries = parsed.stdout.toString().split('\0').slice(0, -1);
    assertItemsWithin('the file', entries.length);
    const lines = text.split('\n');
    const policy = defaultPolicy();
    for (const entry of entries) {
      const [, key = '', value = ''] = /^(.*)\n?([\s\S]*)$/.exec(entry) ?? [];
      line = lineOf(lines, key, line ?? 0);
      const apply = Object.hasOwn(SETTINGS, key) ? SETTINGS[key] : undefined;
      if (!apply) throw bad(`'${oneLine(key, 60)}' is not one of: ${Object.keys(SETTINGS).join(', ')}`);
      if (value.trim() === '') throw bad(`'${key}' has no value`);
      await apply(policy, value, { git, line: lines[line - 1] ?? '' });
    }
    return policy;
  } catch (cause) {
    if (!(cause instanceof HandoffError)) throw cause;
    throw refused('bad-policy', `${POLICY_FILE} ${where}${line ? `, line ${line}` : ''}: ${cause.message}`, {
      data: { file: POLICY_FILE, line },
      hint:
        cause.code === 'invalid-field' ? QUOTING_HINT : 'mend the file and commit it; nothing lands under a bad policy',
      cause,
    });
  }
}

/** The number of the first line after `previous` that sets this key. git lists settings in the file's order. */
function lineOf(lines: string[], key: string, previous: number): number {
  const setsIt = new RegExp(`^\\s*(\\[.*?\\]\\s*)?${key.slice(key.lastIndexOf('.') + 1)}\\s*(=|$)`, 'i');
  return lines.findIndex((line, index) => index >= previous && setsIt.test(line)) + 1;
}

function commandOf(value: string, line: string): CommandLine {
  const written = line
    .slice(line.indexOf('=') + 1)
    .replace(/\\./g, '_')
    .trim();
  const [outside = '', quoted = ''] = written.split('"');
  // In `grep "a b" file`, git would drop the quotes and leave two words.
  if (outside !== '' && !/[#;]/.test(outside) && /\s/.test(quoted))
    throw invalid('invalid-field', 'double quotes do not keep words together here');
  // In `lint; test`, git would take the second command for a comment.
  if (/[^\s];/.test(outside.split('#')[0] as string))
    throw invalid('invalid-field', "what follows ';' would not be run");
  return { words: splitWords(value, 'the command'), folder: '.' };
}

function bad(message: string): HandoffError {
  return invalid('bad-policy', message);
}
