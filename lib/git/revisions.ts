// What the commands for reviewers ask about the user's own branches, commits and remotes.
import { invalid } from '../errors.js';
import { resolveCommit } from './branches.js';
import { complaintOf, type Git, splitNul } from './git.js';
import { treeOfTip } from './objects.js';
import { peekRef } from './on-disk.js';

export interface CodeCommit {
  commit: string;
  tree: string;
}

/** A ref's tip, with who committed it and what it says under one trailer. */
export interface Stamp extends CodeCommit {
  /** The name alone, since each clone may commit under its own address. */
  committer: string;
  /** The values of one trailer, joined by commas. */
  trailer: string;
}

/** A ref that leads to a commit. */
export interface Tip extends CodeCommit {
  ref: string;
  /** The same as `ref`, unless that is symbolic. */
  pointsAt: string;
}

/** The first of these refs that leads to a commit. */
export async function firstTip(git: Git, refs: string[]): Promise<Tip | undefined> {
  for (const ref of refs) {
    const onDisk = peekRef(git.folders, ref);
    if (!onDisk) return firstListedTip(git, refs);
    const tree = onDisk.id && (await treeOfTip(git, onDisk.id));
    if (onDisk.id && tree) return { ref, pointsAt: onDisk.name, commit: onDisk.id, tree };
    if (onDisk.id) return firstListedTip(git, refs);
  }
  return undefined;
}

async function firstListedTip(git: Git, refs: string[]): Promise<Tip | undefined> {
  const lines = await git.lines(['for-each-ref', '--format=%(refname) %(objectname) %(tree) %(symref)', ...refs]);
  for (const ref of refs) {
    const [, commit, tree, pointsAt] = lines.find((line) => line.startsWith(`${ref} `))?.split(' ') ?? [];
    if (commit && tree) return { ref, pointsAt: pointsAt || ref, commit, tree };
  }
  return undefined;
}

/** The commits of a range, newest first, as `git log` would choose them. */
export async function commitsIn(git: Git, range: string): Promise<CodeCommit[]> {
  const result = await git.run(['rev-list', '--no-commit-header', '--format=%H %T', '--end-of-options', range, '--']);
  if (result.status !== 0) throw unknownRevision(range, complaintOf(result));
  const lines = result.stdout.toString().split('\n').slice(0, -1);
  return lines.map((line) => ({ commit: line.slice(0, 40), tree: line.slice(41) }));
}

export async function requireCommit(git: Git, revision: string): Promise<CodeCommit> {
  const commit = await resolveCommit(git, revision);
  const tree = commit && (await treeOfTip(git, commit));
  if (!commit || !tree) throw unknownRevision(revision, 'it does not name one commit');
  return { commit, tree };
}

function unknownRevision(name: string, detail: string): Error {
  return invalid('unknown-revision', `cannot read '${name}': ${detail}`, {
    hint: 'in a shallow checkout, fetch the commits first',
  });
}

export async function readStamp(git: Git, ref: string, trailer: string): Promise<Stamp | null> {
  const fields = [
    'refname',
    'objectname',
    'tree',
    'committername',
    `trailers:key=${trailer},valueonly,unfold,separator=%x2C`,
  ];
  const lines = await git.lines(['for-each-ref', `--format=${fields.map((field) => `%(${field})`).join('%00')}`, ref]);
  const [, commit, tree = '', committer = '', value = ''] =
    lines.find((line) => line.startsWith(`${ref}\0`))?.split('\0') ?? [];
  return commit ? { commit, tree, committer, trailer: value } : null;
}

/** The blob at each path of a commit. */
export async function listFiles(git: Git, commit: string): Promise<Map<string, string>> {
  const lines = splitNul(await git.bytes(['ls-tree', '-r', '-z', '--full-tree', commit])).map(String);
  const tab = (line: string): number => line.indexOf('\t');
  return new Map(lines.map((line) => [line.slice(tab(line) + 1), line.slice(tab(line) - 40, tab(line))]));
}

/** Forgets where a ref has been, so that gc can remove what it no longer reaches. A ref may have no such log. */
export async function forgetHistory(git: Git, ref: string): Promise<void> {
  if ((await git.run(['reflog', 'exists', ref])).status === 0)
    await git.bytes(['reflog', 'expire', '--expire=all', ref]);
}

export async function remoteUrl(git: Git, remote: string): Promise<string | undefined> {
  const { status, stdout } = await git.run(['remote', 'get-url', '--', remote]);
  return status === 0 ? stdout.toString().trim() : undefined;
}
