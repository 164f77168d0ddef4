// Notices changes of a repository's stash. All of a run's agents share one, so it is looked at once for all of them.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring } from '../../files.js';
import type { Repository } from '../../git/repository.js';
import { every } from '../../ticker.js';

interface Watch {
  listeners: Set<() => void>;
  stop(): void;
}

const POLL_MS = 100;
const watches = new Map<string, Watch>();

/** Calls `listener` after each change, until the function returned is called. */
export function watchStash({ commonDir }: Repository, listener: () => void): () => void {
  const watch = watches.get(commonDir) ?? startWatch(commonDir);
  watch.listeners.add(listener);
  return () => {
    if (!watch.listeners.delete(listener) || watch.listeners.size > 0) return;
    watch.stop();
    watches.delete(commonDir);
  };
}

function startWatch(commonDir: string): Watch {
  const files = [join(commonDir, 'logs', 'refs', 'stash'), join(commonDir, 'reftable', 'tables.list')];
  const stateOf = (): string =>
    files.map((file) => ignoring([], () => statSync(file, { throwIfNoEntry: false })?.ctimeMs)).join();
  const listeners = new Set<() => void>();
  let seen = stateOf();
  const stop = every(POLL_MS, () => {
    const state = stateOf();
    if (state !== seen) for (const listener of listeners) listener();
    seen = state;
  });
  const watch = { listeners, stop };
  watches.set(commonDir, watch);
  return watch;
}
