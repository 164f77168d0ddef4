// Tells when two faults left the same files behind, so that they need checking only once.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const TIMES = /\d{4}-\d\d-\d\d[T ][\d:.]+Z?/g;
/** What the program keeps only for speed or can make again, and its unfinished copies of files. */
export const DISPOSABLE =
  /handoff\/(cache\/|\w+\.lock$|last-sync$|upkeep$|remote-hung$|group\/|reports-reviewed$|clone-place$)|\.tmp$/;

/** Paths relative to `root`. It does not enter the folders that `skip` matches. */
export function* filesIn(root, skip, folder = '') {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (skip.test(path)) continue;
    if (entry.isDirectory()) yield* filesIn(root, skip, path);
    else yield path;
  }
}

/**
 * Gives a function that describes the files under `root`. Times, process ids and the ids that are new since now differ
 * in every run, so they are numbered. git's objects count through the refs that name them, and not its logs or index.
 */
export function describer(root, { exact }) {
  const describe = (ids) =>
    [...filesIn(root, /git\/(.*\/)?(objects|logs|index)$/)]
      .filter((path) => exact || !DISPOSABLE.test(path))
      .map((path) => `${path.replace(/\.[\w-]+\.tmp$/, '.tmp')} ${contentOf(root, path)}`)
      .join('\n')
      .replace(TIMES, 'TIME')
      .replace(/"pid":\d+/g, 'PID')
      .replace(/[0-9a-f]{16,}/g, (id) => `#${ids.get(id) ?? ids.set(id, ids.size).get(id)}`);
  const known = new Map();
  describe(known);
  return () => describe(new Map(known));
}

function contentOf(root, path) {
  const text = readFileSync(join(root, path), 'latin1');
  return DISPOSABLE.test(path) ? text !== '' : `${statSync(join(root, path)).mode} ${text}`;
}
