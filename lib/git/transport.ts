// Fetch and push through the user's own git, so that pushurl, insteadOf, GIT_SSH_COMMAND and credential helpers apply.
import { channel } from 'node:diagnostics_channel';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { diskFailure } from './disk-failure.js';
import { complaintOf, type Git, type GitResult } from './git.js';
import { lockedOut, WAIT_FOR_LOCKS } from './locks.js';
import { parseCommit, requireObjects } from './objects.js';

export interface RefPush {
  /** The name at the remote. */
  ref: string;
  /** Null deletes the ref. */
  to: string | null;
  /** Where the remote ref was last seen. If the host rejects the push and the ref has moved since, that was a lost race. */
  from?: string | null;
  /** As `from`, and the push is forced. It replaces history, but only while the remote ref is still this. */
  lease?: string | null;
}

/**
 * `outrun`: the ref was not where we thought, and nothing changed. `declined`: the host refused it, or never let it start.
 * `unknown`: no answer came, so the push may or may not have landed.
 */
export interface PushOutcome {
  status: 'accepted' | 'outrun' | 'declined' | 'unknown';
  detail: string;
}

export interface FetchOptions {
  timeoutMs: number;
  /** Globs of local refs that may share history with what is fetched. The user's branches never do. */
  related?: string[];
  /** Undo what a shallow or a partial fetch left out of these refs, and of no others. */
  backfill?: 'history' | 'objects';
}

/** Tells of each push that this process starts, with the remote's name. */
export const PUSHES = channel('git-handoff:push');

// git says these only while it asks for the remote's refs, which is before it sends anything.
const NO_CONTACT = /unable to access '|Could not read from remote repository/;
// The host, or a proxy before it, answered the request without letting it through. git words a 401 as a failed login.
const HTTP_REFUSAL =
  /^(error|fatal): (.*(RPC failed; HTTP|returned error:) (401|403|413)\b|could not read (Username|Password)|Authentication failed)/m;
const REJECTED = '[remote rejected]';
const BROKEN_OFF = /RPC failed|unexpected disconnect|hung up/;
/** A host names the rule that a push broke, and the file, only after some lines of preamble. */
const ANSWER_LINES = 40;
const ANSWER_LENGTH = 3000;
const LONGEST_PAUSE_MS = 1600;
// One short of git's "infinite", which would also deepen the user's branches.
const WHOLE_HISTORY = '--depth=2147483646';

/** Throws if this clone is at fault. Any other failure is the caller's to describe. */
export async function fetchRefs(
  git: Git,
  source: string,
  refspecs: string[],
  { timeoutMs, related = [], backfill }: FetchOptions,
): Promise<GitResult> {
  const flags = [
    '--quiet',
    '--prune',
    '--no-prune-tags',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-gc',
    '--no-filter',
    '--no-show-forced-updates',
    '--refmap=',
    ...related.map((glob) => `--negotiation-tip=${glob}`),
    ...(backfill ? [backfill === 'history' ? WHOLE_HISTORY : '--refetch'] : []),
  ];
  const settings = ['-c', 'fetch.writeCommitGraph=false', '-c', 'advice.fetchShowForcedUpdates=false'];
  const args = [...settings, ...WAIT_FOR_LOCKS, 'fetch', ...flags, '--', source, ...refspecs];
  const result = await git.run(args, { network: true, mayAsk: true, timeoutMs });
  const ownFault = result.status === 0 ? undefined : (lockedOut(result) ?? diskFailure(args, result));
  if (ownFault) throw ownFault;
  return result;
}

/** The outcome of each push, in order. The user's pre-push hooks do not run: they are for code. With `atomic`, all of the refs move or none. */
export async function pushRefs(
  git: Git,
  remote: string,
  pushes: RefPush[],
  timeoutMs: number,
  { atomic = false } = {},
): Promise<PushOutcome[]> {
  const deadline = performance.now() + timeoutMs;
  const outcomes = new Map<RefPush, PushOutcome>();
  // A rival's lock at the remote is soon gone, and only then can git say who won. One that stays was left by a crash.
  for (let waiting = pushes, pauseMs = 50; ; pauseMs *= 2) {
    const result = await pushOnce(git, remote, waiting, Math.max(1, deadline - performance.now()), atomic);
    for (const push of waiting) outcomes.set(push, outcomeOf(push.ref, result));
    const locked = waiting.filter(({ ref }) => isLockedAtRemote(ref, result));
    waiting = atomic && locked.length > 0 ? pushes : locked;
    if (waiting.length === 0 || pauseMs > LONGEST_PAUSE_MS) break;
    await sleep(pauseMs);
  }
  const rejected = [...outcomes].filter(([push, { detail }]) => isRejection(detail) && baseOf(push) !== undefined);
  if (rejected.length === 0) return [...outcomes.values()];

  // Each host has its own words for a lost race, so only the ref itself can tell one from a refusal.
  const names = rejected.map(([{ ref }]) => ref);
  const refs = await listRemoteRefs(git, remote, names, Math.max(1, deadline - performance.now()));
  for (const [push, outcome] of rejected) {
    if (typeof refs !== 'string' && (refs.get(push.ref) ?? null) !== baseOf(push)) outcome.status = 'outrun';
  }
  return [...outcomes.values()];
}

function baseOf({ from, lease }: RefPush): string | null | undefined {
  return lease === undefined ? from : lease;
}

function pushOnce(git: Git, remote: string, pushes: RefPush[], timeoutMs: number, atomic: boolean): Promise<GitResult> {
  const leases = pushes.flatMap(({ ref, lease }) =>
    lease === undefined ? [] : [`--force-with-lease=${ref}:${lease ?? ''}`],
  );
  const flags = [
    '--porcelain',
    '--no-verify',
    '--no-follow-tags',
    '--recurse-submodules=no',
    '--no-force-if-includes',
    ...(atomic ? ['--atomic'] : []),
    ...leases,
  ];
  const settings = ['-c', `remote.${remote}.mirror=false`, '-c', 'push.autoSetupRemote=false'];
  const refspecs = pushes.map(({ ref, to }) => `${to ?? ''}:${ref}`);
  PUSHES.publish(remote);
  return git.run([...settings, 'push', ...flags, '--', remote, ...refspecs], {
    network: true,
    mayAsk: true,
    timeoutMs,
  });
}

function isLockedAtRemote(ref: string, { stdout, stderr }: GitResult): boolean {
  return stdout.includes(`:${ref}\t${REJECTED}`) && stderr.includes(`cannot lock ref '${ref}': Unable to create`);
}

/** A remote with several push URLs reports a ref once for each. The first is the one that decides. */
export function outcomeOf(ref: string, result: GitResult): PushOutcome {
  const rows = result.stdout
    .toString()
    .split('\n')
    .map((line) => line.split('\t'));
  const [flag, , summary = ''] = rows.find((row) => row[1]?.endsWith(`:${ref}`)) ?? [];
  if (flag === undefined && HTTP_REFUSAL.test(result.stderr))
    return { status: 'declined', detail: `${REJECTED} ${complaintOf(result)}` };
  if (flag === undefined && !result.timedOut && NO_CONTACT.test(result.stderr) && !BROKEN_OFF.test(result.stderr))
    return { status: 'declined', detail: complaintOf(result) };
  if (flag === undefined || summary.startsWith('[remote failure]'))
    return { status: 'unknown', detail: complaintOf(result) };
  if (flag !== '!') return { status: 'accepted', detail: summary };
  if (summary.startsWith('[rejected]')) return { status: 'outrun', detail: summary };
  return { status: 'declined', detail: `${summary} ${complaintOf(result, ANSWER_LINES).slice(0, ANSWER_LENGTH)}` };
}

/** Of a push that was declined: whether the host turned it down, as opposed to being out of reach. */
export function isRejection(detail: string): boolean {
  return detail.startsWith(REJECTED);
}

/** The remote's refs that match, or what went wrong. */
export async function listRemoteRefs(
  git: Git,
  remote: string,
  patterns: string[],
  timeoutMs: number,
): Promise<Map<string, string> | string> {
  const result = await git.run(['ls-remote', '--', remote, ...patterns], { network: true, mayAsk: true, timeoutMs });
  if (result.status !== 0) return complaintOf(result);
  const lines = result.stdout.toString().split('\n').slice(0, -1);
  return new Map(lines.map((line) => [line.slice(41), line.slice(0, 40)]));
}

export async function isShallow(git: Git): Promise<boolean> {
  if (git.folders && !git.env.GIT_SHALLOW_FILE) return existsSync(join(git.folders.commonDir, 'shallow'));
  return (await git.text(['rev-parse', '--is-shallow-repository'])) === 'true';
}

/** Whether a shallow fetch has cut the history of `revisions`. A commit at the cut still names its parent. */
export async function lacksHistory(git: Git, revisions: string[]): Promise<boolean> {
  if (!(await isShallow(git))) return false;
  const roots = await requireObjects(git, await git.lines(['rev-list', '--max-parents=0', ...revisions, '--']));
  return roots.some(({ bytes }) => parseCommit(bytes).parent !== null);
}

/** Whether a partial clone lacks any object that `revisions` reach. */
export async function lacksObjects(git: Git, revisions: string[]): Promise<boolean> {
  const partial = await git.textIfAny([
    'config',
    '--get-regexp',
    '^(remote\\..*\\.promisor|extensions\\.partialclone)$',
  ]);
  if (!partial) return false;
  return (await git.bytes(['rev-list', '--objects', '--quiet', '--missing=print', ...revisions, '--'])).includes('?');
}
