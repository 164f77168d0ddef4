// The lock files that git leaves behind when it is killed.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type HandoffError, unavailable } from '../errors.js';
import { ifPresent } from '../files.js';
import { complaintOf, type GitResult } from './git.js';

/** git holds the lock of a ref for milliseconds. */
export const LOCK_WAIT_MS = 2000;
export const WAIT_FOR_LOCKS = ['core.filesRefLockTimeout', 'reftable.lockTimeout'].flatMap((key) => [
  '-c',
  `${key}=${LOCK_WAIT_MS}`,
]);

const STORE_FOLDERS = ['refs/handoff', 'refs/handoff-local', 'refs/handoff-remotes', 'refs/notes', 'reftable'];
const STORE_LOCK = /[\\/](refs[\\/](handoff[\w-]*[\\/]|notes[\\/]handoff)|reftable[\\/]).*\.lock$/;

/** The locks of the store's own refs. */
export function storeLocks(commonDir: string): string[] {
  return STORE_FOLDERS.map((name) => join(commonDir, name))
    .flatMap((folder) =>
      (ifPresent(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? []).map((name) =>
        join(folder, name),
      ),
    )
    .filter((path) => STORE_LOCK.test(path.slice(commonDir.length)));
}

/** Locks that stop some of our writes, but that a long command of the user's may rightly hold. */
export function sharedLocks(commonDir: string): string[] {
  return ['packed-refs.lock', 'config.lock'].map((name) => join(commonDir, name)).filter((path) => existsSync(path));
}

/** The error for a git that gave up on a lock in this clone, if that is why it failed. */
export function lockedOut(result: GitResult): HandoffError | undefined {
  const lock = /^(?!remote:).*Unable to create '(.*\.lock)': File exists/m.exec(result.stderr)?.[1];
  if (!lock) return undefined;
  return unavailable('ref-locked', `cannot update a ref: the lock file '${lock}' is in the way`, {
    hint: `if no git process is running, ${STORE_LOCK.test(lock) ? "run 'git handoff doctor --fix'" : 'delete that file'}`,
    data: { lock, complaint: complaintOf(result) },
  });
}
