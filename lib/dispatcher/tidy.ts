// Clears away the worktrees that no later attempt will go on in. No file that an agent wrote is deleted unnamed.
import { cpSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkouts/checkout.js';
import { changesSinceSetUp } from '../checkouts/set-up.js';
import { fromRaw } from '../checkouts/untracked.js';
import { ignoring } from '../files.js';
import type { Board } from '../model/board.js';
import { landingOf } from '../model/stage.js';
import { listOf, oneLine } from '../views/text.js';
import { logsOf, type Run } from './job.js';
import { spentPlaces } from './spent-places.js';
import type { Workplace } from './workplace.js';

/** An ignored file or folder up to this size may be somebody's work. A larger one is taken for build output. */
const MOST_KEPT_BYTES = 2 * 1024 * 1024;
/** A folder or a small file takes about this much of the disk. */
const BLOCK_BYTES = 4096;

export async function tidy(run: Run, board: Board, places: Workplace[]): Promise<void> {
  for (const place of spentPlaces(board, places)) {
    const task = board.task(place.mark.task);
    const landing = task && landingOf(task);
    const landed = landing && task.submission ? [task.submission.commit, landing.commit] : [];
    await place.remove(landed, (checkout) => keepLeftovers(run, task?.name ?? place.mark.task, checkout));
  }
}

/** Copies the ignored files that no set-up made to the task's logs, and names them. */
async function keepLeftovers(run: Run, task: string, checkout: Checkout): Promise<void> {
  const { added, altered } = await changesSinceSetUp(checkout);
  const paths = [...added, ...altered].map(fromRaw).sort();
  if (paths.length === 0) return;
  const taskLogs = logsOf(run, task);
  mkdirSync(taskLogs, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(taskLogs, 'ignored-'));
  writeFileSync(join(folder, 'names'), paths.map((path) => `${path}\n`).join(''));
  // The smallest go first, and together they get a few times the room of one.
  let room = 5 * MOST_KEPT_BYTES;
  const sized = paths.map((path) => ({ path, bytes: sizeOf(join(checkout.path, path)) }));
  for (const { path, bytes } of sized.sort((one, other) => one.bytes - other.bytes)) {
    room -= bytes;
    if (bytes > MOST_KEPT_BYTES || room < 0) break;
    const options = { recursive: true, verbatimSymlinks: true };
    ignoring([], () => cpSync(join(checkout.path, path), join(folder, 'files', path), options));
  }
  const named = listOf([...new Set(paths.map((path) => oneLine(path, 80)))], 4);
  run.tell(task, `left ignored files, which do not land: ${named}; the list and the small ones are in ${folder}`);
}

/** Stops counting once the limit is passed. */
function sizeOf(path: string): number {
  let bytes = 0;
  const pending = [path];
  for (let next = pending.pop(); next && bytes <= MOST_KEPT_BYTES; next = pending.pop()) {
    const stats = ignoring([], () => lstatSync(next));
    bytes += Math.max(stats?.size ?? 0, BLOCK_BYTES);
    const names = stats?.isDirectory() ? ignoring([], () => readdirSync(next)) : undefined;
    for (const name of names ?? []) pending.push(join(next, name));
  }
  return bytes;
}
