// A claim is renewed once half of its time has gone, if its agent is still making tool calls.
import { statSync } from 'node:fs';
import { ignoring, savePrivateFile } from '../../files.js';
import type { WorktreeLocation } from '../../git/on-disk.js';
import { privatePath } from '../../ledger/context.js';
import type { Task } from '../../model/state.js';

/** A `git handoff` command to start, and not to wait for. */
export interface BackgroundCommand {
  cwd: string;
  args: string[];
}

/** A renewal that failed, or has not finished, is tried again after this share of the claim's length. */
const RETRY_SHARE = 1 / 16;

export function renewalOf(
  location: WorktreeLocation,
  task: Task,
  session: string | null,
  now: Date,
): BackgroundCommand | undefined {
  if (!task.claim) return undefined;
  const { holder, generation, renewedAt, expiresAt } = task.claim;
  const length = Date.parse(expiresAt) - Date.parse(renewedAt);
  if (Date.parse(expiresAt) - now.getTime() > length / 2) return undefined;

  const stamp = privatePath(location, 'cache', 'renewals', task.uid);
  const started = ignoring([], () => {
    const tried = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - tried) < length * RETRY_SHARE) return false;
    savePrivateFile(stamp, '', { durable: false });
    return true;
  });
  const identity = [`--as=${holder.agent}`, ...(session ? [`--session=${session}`] : [])];
  // The generation keeps a late renewal from touching a claim that was made since.
  return started
    ? { cwd: location.root, args: ['renew', task.name, `--generation=${generation}`, ...identity] }
    : undefined;
}
