// Merges and commits that touch no index and no working file.
import { type HandoffError, refused } from '../errors.js';
import { type Git, gitFailure, splitNul } from './git.js';
import { pathLabel } from './paths.js';

export interface Merge {
  /** With conflicts, it holds their markers. */
  tree: string;
  conflicts: string[];
}

export interface Person {
  name: string;
  email: string;
}

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  author: Person & { date?: string };
  /** Defaults to git's own user. */
  committer?: Person;
  sign?: boolean;
}

const USAGE_ERROR = 129;

function ourselves({ email }: Git): Person {
  return { name: 'git-handoff', email };
}

/** Merges as `git merge` would. A partial clone may fetch the blobs that it needs. */
export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const result = await git.run(args, { network: true });
  if (result.status === USAGE_ERROR) throw await gitTooOld(git);
  const [tree, ...paths] = splitNul(result.stdout);
  if (!tree || (result.status !== 0 && result.status !== 1)) throw gitFailure(args, result);
  // git can report a conflict, such as a folder that was split by renames, without naming a file.
  const conflicts = result.status === 1 && paths.length === 0 ? ['.'] : paths.map(pathLabel);
  return { tree: tree.toString(), conflicts };
}

/**
 * Merges `theirs` into a tree whose history is taken to be `parents`. That chooses the merge base: naming a commit that
 * was squashed into the tree keeps its changes from being merged a second time.
 */
export async function mergeInto(git: Git, tree: string, parents: string[], theirs: string): Promise<Merge> {
  return mergeCommits(git, await plumbingCommit(git, tree, parents, 'Merge base'), theirs);
}

/** Where `commit` parts from all of `others`. Undefined if they share no history in this clone. */
export function mergeBase(git: Git, commit: string, others: string[]): Promise<string | undefined> {
  return git.textIfAny(['merge-base', commit, ...others]);
}

export function writeCommit(git: Git, { tree, parents, message, author, committer, sign }: NewCommit): Promise<string> {
  const env = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    ...(author.date && { GIT_AUTHOR_DATE: author.date }),
    ...(committer && { GIT_COMMITTER_NAME: committer.name, GIT_COMMITTER_EMAIL: committer.email }),
  };
  const flags = [...parents.flatMap((parent) => ['-p', parent]), sign ? '-S' : '--no-gpg-sign'];
  return git.text(['commit-tree', ...flags, tree], { input: message.replaceAll('\0', ''), env, mayAsk: sign });
}

/** A commit that no branch will ever hold, so it needs no user's name or signature. */
export function plumbingCommit(git: Git, tree: string, parents: string[], subject: string): Promise<string> {
  const author = ourselves(git);
  return writeCommit(git, { tree, parents, message: `${subject}\n`, author, committer: author });
}

/** How the user's own commits are made here. A machine with no identity of its own, as in CI, commits as git-handoff. */
export async function committerSettings(git: Git): Promise<{ user: Person; sign: boolean }> {
  const [identity, sign] = await Promise.all([
    git.run(['var', 'GIT_COMMITTER_IDENT']),
    git.textIfAny(['config', '--type=bool', 'commit.gpgSign']),
  ]);
  const [, name, email = ''] = /^(.*) <(.*)> /.exec(identity.stdout.toString()) ?? [];
  return { user: name ? { name, email } : ourselves(git), sign: sign === 'true' };
}

/** The paths that differ between two trees or commits, and that match `pathspecs` if any are given. */
export async function changedPaths(git: Git, from: string, to: string, pathspecs: string[] = []): Promise<string[]> {
  const flags = ['-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none'];
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  return splitNul(await git.bytes(['diff-tree', ...flags, from, to, '--', ...pathspecs], { env })).map(pathLabel);
}

async function gitTooOld(git: Git): Promise<HandoffError> {
  return refused(
    'git-too-old',
    `merging in memory needs git 2.38 or later, and this is ${await git.text(['version'])}`,
    {
      hint: 'install a newer git',
    },
  );
}
