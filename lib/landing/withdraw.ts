// Tells the host of work that has been taken out of the queue, so that nobody merges it on the strength of our status,
// and learns whether somebody has.
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { boardAtHome, readSnapshot } from '../ledger/snapshot.js';
import { homeOf } from '../ledger/sync/home.js';
import { lapsedPullRequests, untendedPullRequests } from '../model/pull-request.js';

/** For these tasks, or for all. It never fails, as `land` and `run` make up for what is missed. */
export async function withdrawPullRequests(context: Context, names?: string[]): Promise<void> {
  // The host's token is needed nowhere near a run's agents. The run sees to it.
  if (context.repository.git.env.GIT_HANDOFF_RUN || !homeOf(context.repository)) return;
  const snapshot = await readSnapshot(context, { quiet: true });
  const tasks = lapsedPullRequests(snapshot.board, boardAtHome(snapshot)).filter(
    ({ name }) => names?.includes(name) ?? true,
  );
  const untended = names ? [] : untendedPullRequests(snapshot.board);
  if (tasks.length === 0 && untended.length === 0) return;
  const { connectHost, Host } = await import('./pull-requests/host.js');
  const { withdraw } = await import('./pull-requests/withdrawal.js');
  const { lookForMerges } = await import('./pull-requests/untended.js');
  const host = await orWarn(context, 'the host was not told', () => connectHost(context.repository));
  for (const task of tasks) {
    if (host instanceof Host) await withdraw(context, host, task);
    else if (host && names) context.warn(`${task.pullRequest?.url} may still be merged, as ${host.message}`);
  }
  if (host instanceof Host) await lookForMerges(context, host, untended);
}
