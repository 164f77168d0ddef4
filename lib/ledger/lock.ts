// Writers queue here so that they do not waste work racing. Nothing else depends on it: every ref moves only from its
// expected value, so two processes that both believe they hold the lock are merely slower.
import { mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring, readFileIfPresent } from '../files.js';
import type { Repository } from '../git/repository.js';
import { isRunning } from '../launcher/process-tree.js';
import { privatePath } from './context.js';

/** An owner that is stopped, or whose process id was reused, holds the others up for this long at most. */
const PATIENCE_MS = {
  local: 10_000,
  remote: 60_000,
  move: 600_000,
  land: 600_000,
  replay: 60_000,
  checkpoint: 600_000,
};
/** Whoever waits for the remote may be given a turn in a group commit, while the others wait for it. */
const GROUP_POLL_MS = 12;
const UNSIGNED_PATIENCE_MS = 1000;
/** A lock that bears our process id and is not among these is left over. In a container, ids repeat from run to run. */
const held = new Set<string>();

/** `remote` is held across the network, and `local` never is, so a slow remote cannot block a local write. */
export async function withLock<Result>(
  repository: Repository,
  name: keyof typeof PATIENCE_MS,
  work: () => Promise<Result>,
  whileWaiting?: () => void | Promise<void>,
): Promise<Result> {
  const path = privatePath(repository, `${name}.lock`);
  mkdirSync(privatePath(repository), { recursive: true, mode: 0o700 });
  for (let attempt = 1; !tryLock(path); attempt++) {
    await whileWaiting?.();
    if (isAbandoned(path, PATIENCE_MS[name])) rmSync(path, { force: true });
    else
      await sleep(
        Math.min(attempt * 2, name === 'remote' ? GROUP_POLL_MS : PATIENCE_MS[name] / 250, 250) * (0.5 + Math.random()),
      );
  }
  held.add(path);
  try {
    return await work();
  } finally {
    held.delete(path);
    ignoring([], () => rmSync(path));
  }
}

/** Shows that the owner of a lock that is held for long is still at work. */
export function touchLock(repository: Repository, name: keyof typeof PATIENCE_MS): void {
  ignoring([], () => utimesSync(privatePath(repository, `${name}.lock`), new Date(), new Date()));
}

function tryLock(path: string): boolean {
  const create = (): true => {
    writeFileSync(path, String(process.pid), { flag: 'wx', mode: 0o600 });
    return true;
  };
  return ignoring(['EEXIST'], create) ?? false;
}

function isAbandoned(path: string, patienceMs: number): boolean {
  const owner = Number(readFileIfPresent(path)?.toString());
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  if (owner === process.pid && !held.has(path)) return true;
  const age = Math.abs(Date.now() - stats.mtimeMs);
  return owner > 0 ? !isRunning(owner) || age > patienceMs : age > UNSIGNED_PATIENCE_MS;
}
