// Reads `.handoffconfig`. git parses the syntax. Anything in doubt is refused, since a misread policy is a lower gate.
import { HandoffError, invalid, refused } from '../errors.js';
import type { CommandLine } from '../generated/types.js';
import { complaintOf, type Git } from '../git/git.js';
import { changedPaths } from '../git/merge.js';
import { EMPTY_TREE } from '../git/objects.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../limits.js';
import { oneLine } from '../views/text.js';
import { decodeText } from '../workspace/input.js';
import { badSyntax, commandOf, pathOf, type Setting, settingAt } from './policy-lines.js';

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
  /** Pathspecs. Only a person may approve a change there. */
  protect: string[];
  method: 'squash' | 'rebase';
  /** The only hosts that confined code reaches, beside its agent's provider. Empty leaves the network open. */
  network: string[];
  /** A pull request is merged once it lacks nothing, here or at the host. */
  automerge: boolean;
}

export function defaultPolicy(): Policy {
  return {
    require: [],
    setup: [],
    keep: [],
    tests: [],
    approvals: 0,
    reviewers: [],
    protect: [],
    method: 'squash',
    network: [],
    automerge: false,
  };
}

const MOST_APPROVALS = 10;
const HOST = /^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::([1-9]\d*))?$/i;

/** Each key takes one setting, and throws if that will not do. */
const SETTINGS: Record<string, (policy: Policy, setting: Setting, git: Git) => unknown> = {
  'handoff.require': (policy, setting) => policy.require.push(commandOf(setting)),
  'handoff.setup': (policy, setting) => policy.setup.push(commandOf(setting)),
  'handoff.protect': async (policy, setting, git) => policy.protect.push(await pathspecOf(git, setting)),
  'handoff.keep': async (policy, setting, git) => policy.keep.push(await pathspecOf(git, setting)),
  'handoff.tests': async (policy, setting, git) => policy.tests.push(await pathspecOf(git, setting)),
  'handoff.network': (policy, setting) => policy.network.push(hostOf(setting)),
  'handoff.reviewer': (policy, { value }) => policy.reviewers.push(value),
  'handoff.approvals': (policy, { value }) => {
    if (!/^\d+$/.test(value) || Number(value) > MOST_APPROVALS) throw bad(`approvals must be 0 to ${MOST_APPROVALS}`);
    policy.approvals = Number(value);
  },
  'handoff.automerge': (policy, { value }) => {
    if (value !== 'true' && value !== 'false') throw bad('automerge must be true or false');
    policy.automerge = value === 'true';
  },
  'handoff.method': (policy, { value }) => {
    if (value !== 'squash' && value !== 'rebase') throw bad('method must be squash or rebase');
    policy.method = value;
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
    const lines = text.split(/\r?\n/);
    if (parsed.status !== 0) throw line ? badSyntax(settingAt(lines, line, '')) : bad(complaintOf(parsed));
    const entries = parsed.stdout.toString().split('\0').slice(0, -1);
    assertItemsWithin('the file', entries.length);
    const policy = defaultPolicy();
    for (const entry of entries) {
      const [, key = '', value = ''] = /^(.*)\n?([\s\S]*)$/.exec(entry) ?? [];
      line = lineOf(lines, key, line ?? 0);
      const apply = Object.hasOwn(SETTINGS, key) ? SETTINGS[key] : undefined;
      if (!apply) throw bad(`'${oneLine(key, 60)}' is not one of: ${Object.keys(SETTINGS).join(', ')}`);
      if (value.trim() === '') throw bad(`'${key}' has no value`);
      await apply(policy, settingAt(lines, line, value), git);
    }
    return policy;
  } catch (cause) {
    if (!(cause instanceof HandoffError)) throw cause;
    throw refused('bad-policy', `${POLICY_FILE} ${where}${line ? `, line ${line}` : ''}: ${cause.message}`, {
      data: { file: POLICY_FILE, line, write: cause.data.write ?? [] },
      hint: cause.hint ?? 'mend the file and commit it; nothing lands under a bad policy',
      cause,
    });
  }
}

/** The number of the first line after `previous` that sets this key. git lists settings in the file's order. */
function lineOf(lines: string[], key: string, previous: number): number {
  const setsIt = new RegExp(`^\\s*(\\[.*?\\]\\s*)?${key.slice(key.lastIndexOf('.') + 1)}\\s*(=|$)`, 'i');
  return lines.findIndex((line, index) => index >= previous && setsIt.test(line)) + 1;
}

async function pathspecOf(git: Git, setting: Setting): Promise<string> {
  // As in .gitignore, a leading slash is the root. git itself would look outside the repository.
  const pathspec = pathOf(setting).replace(/^\/(?=.)/, '');
  // git refuses unknown magic, and a path that leaves the repository.
  if (/^[:/]|\.\./.test(pathspec)) await changedPaths(git, EMPTY_TREE, EMPTY_TREE, [pathspec]);
  return pathspec;
}

function hostOf({ written, value }: Setting): string {
  const [, port = '1'] = HOST.exec(value) ?? [];
  if (HOST.test(value) && !written.includes(';') && Number(port) <= 65535) return value.toLowerCase();
  throw invalid('bad-policy', `'network' takes one host, and '${oneLine(written, 60)}' is not one`, {
    hint: 'give each host a line of its own, such as example.com, *.example.com or localhost:5432',
  });
}

function bad(message: string): HandoffError {
  return invalid('bad-policy', message);
}
