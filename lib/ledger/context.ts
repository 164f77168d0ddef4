import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { refused } from '../errors.js';
import { ifPresent } from '../files.js';
import type { Author } from '../generated/types.js';
import type { Repository } from '../git/repository.js';
import type { Board } from '../model/board.js';
import { sha256 } from '../signing/canonical.js';
import { readKey } from '../signing/key-file.js';
import type { SigningKey } from '../signing/keys.js';
import { cloneId, settleCloneId } from './clone-id.js';

/** Who is acting, where, and all that an action may take from the outside world. */
export interface Context {
  repository: Repository;
  agent: string;
  /** The agent's own session id. Only its hash is ever stored. */
  session: string | null;
  /** `run` started the caller, or it is a coding agent, whatever its name. Any other caller counts as a person. */
  isAgent: boolean;
  /** The only task whose private reports it may read, by identity. A sandbox's broker sets it. */
  privateReportsOf?: string;
  /** It acts for a confined agent. A sandbox's broker sets it. */
  isSandboxed?: boolean;
  /** The file that holds this machine's key. */
  keyPath: string;
  /** The user's home folder, which is kept out of stored commands. */
  home: string | undefined;
  /** Its writes leave reports and notes to a later `sync`, unless the next worker needs them at once. */
  sharesLater?: boolean;
  /** It acts for `run`, so every program that it starts is confined. */
  isRun?: boolean;
  /** What it starts is not confined, whatever the settings say. */
  noSandbox?: boolean;
  /** The words that start this program again, for upkeep in the background. */
  program?: string[];
  now(): Date;
  warn(message: string): void;
  /** Told after each write whether other clones must wait for a sync to see it. */
  onWrite?(isUnshared: boolean): void;
  /** Told of long work, such as replaying a ledger without the cache. */
  progress(activity: string, done: number, total: number): void;
}

/** A path in the private folder that all worktrees share. No ref ever holds what is kept there. */
export function privatePath({ commonDir }: Pick<Repository, 'commonDir'>, ...names: string[]): string {
  return join(commonDir, 'handoff', ...names);
}

/**
 * A context whose git processes ignore Ctrl+C, so that a caller that handles it can still record how its work ended. Unless it is
 * unattended, a fetch, a push and a signature keep the terminal, where a person can be asked for a passphrase.
 */
export function withDetachedGit(context: Context, { isUnattended = false } = {}): Context {
  const git = context.repository.git.detached(isUnattended ? 'always' : 'unless-asking');
  return { ...context, repository: { ...context.repository, git } };
}

/** The caller as an envelope would name it. Without a key, it matches no author. */
export function callerOf(context: Context, key: SigningKey | undefined = readKey(context.keyPath)): Author {
  return {
    key: key?.publicKey.fingerprint ?? '',
    agent: context.agent,
    session: sessionHash(context.session),
    worktree: worktreeId(context.repository),
  };
}

export function sessionHash(session: string | null): string | null {
  return session === null ? null : opaque('session', session);
}

export function requireKey({ keyPath }: Context): SigningKey {
  const key = readKey(keyPath);
  if (key) return key;
  throw refused('no-key', `this machine has no key at '${keyPath}'`, {
    hint: "run 'git handoff whoami' to make one, and to see how to get it trusted",
  });
}

/** Names a worktree without giving away its path, and survives moving it. Null until this clone first writes. */
export function worktreeId(repository: Pick<Repository, 'commonDir' | 'gitDir'>): string | null {
  const clone = cloneId(privatePath(repository));
  return clone && opaque(clone, relative(repository.commonDir, repository.gitDir).replaceAll('\\', '/'));
}

/** Call it before a write names a worktree. `board` shows whether a clone that changed disks has any work to keep. */
export function ensureCloneId(repository: Repository, board?: Board): void {
  settleCloneId(privatePath(repository), (id, madeAt) => {
    const linked = ifPresent(() => readdirSync(join(repository.commonDir, 'worktrees'))) ?? [];
    const gitDirs = ['', ...linked.map((name) => `worktrees/${name}`)];
    const tasks = gitDirs.flatMap((gitDir) => board?.tasksIn(opaque(id, gitDir)) ?? []);
    return !board || tasks.some(({ claim, handoff }) => Date.parse(claim?.renewedAt ?? handoff?.time ?? '') <= madeAt);
  });
}

function opaque(salt: string, value: string): string {
  return sha256(`${salt}\0${value}`).slice(0, 16);
}
