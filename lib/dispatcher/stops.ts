// What a run does about a job whose task a person has stopped.
import { readSnapshot } from '../ledger/snapshot.js';
import type { Board } from '../model/board.js';
import { liveSubmission } from '../model/stage.js';
import type { Claim } from '../model/state.js';
import { unseenWords } from '../model/steering.js';
import { type Job, type Run, retryThroughOutage } from './job.js';

/** Ends the jobs whose work is no longer wanted, with their set-up and checks, and passes a person's words to the others. */
export function steerJobs(jobs: Job[], board: Board): void {
  for (const job of jobs) {
    if (wasStopped(job, board) || reviewsInVain(job, board)) job.cancel?.();
    else job.steering?.offer(board);
  }
}

/** Saves the files as the agent has left them, so that any machine can go on from them. */
export async function saveIfStopped(run: Run, job: Job): Promise<void> {
  const { heldTask } = job;
  if (!heldTask || !wasStopped(job, (await readSnapshot(run.context, { quiet: true })).board)) return;
  const { agent } = (heldTask.task.claim as Claim).holder;
  await retryThroughOutage(run, () => run.renewer.saveForLater(heldTask, agent));
  run.tell(job.name, `${agent} is stopped, and its work is kept`);
}

/** Whether `stop` has ended the job's claim. It reads the history, as the task may have been reopened since. */
function wasStopped({ heldTask }: Job, board: Board): boolean {
  const claim = heldTask?.task.claim?.id;
  const task = heldTask && board.task(heldTask.task.uid);
  const index = task?.runs.findIndex(({ id, outcome }) => id === claim && outcome === 'displaced') ?? -1;
  const next = index < 0 ? undefined : task?.runs[index + 1];
  return next !== undefined && board.entry(next.id)?.annotations?.stopped !== undefined;
}

function reviewsInVain({ planned }: Job, board: Board): boolean {
  if (planned.kind !== 'review') return false;
  const task = board.requireTask(planned.task);
  return task.block?.stopped === true || (liveSubmission(task) !== undefined && unseenWords(board, task).length > 0);
}
