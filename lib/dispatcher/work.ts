// One attempt at a task.

import { assignmentFor } from '../actions/worktrees/start.js';
import type { AgentRun } from '../agents/runners/run-agent.js';
import { type Context, callerOf } from '../ledger/context.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { ATTACHMENTS_MS, withAttachments } from '../ledger/sync/attachments.js';
import { type PastAttempts, pastAttemptsOf } from '../model/attempts.js';
import type { Board } from '../model/board.js';
import { stackFor } from '../model/stack.js';
import type { Task } from '../model/state.js';
import { layGround } from '../project/ground.js';
import { policyAt } from '../project/policy.js';
import { fetchTarget } from '../project/target.js';
import { unattendedPolicy } from '../project/unattended-policy.js';
import { isSandboxOn } from '../sandbox/settings.js';
import { observe } from '../workspace/observe.js';
import { briefWorker } from './brief-worker.js';
import { catchUp } from './catch-up.js';
import { duringAttempt } from './collect/keep-journal.js';
import { examineIfAwaited } from './examine.js';
import { type Job, type Run, show } from './job.js';
import { judge } from './judge.js';
import { occupy, setUpFor } from './prepare.js';
import { start, variablesOf } from './start.js';
import { Steering } from './steering.js';

export async function work(run: Run, job: Job, board: Board, chosen: Task, agent: string): Promise<void> {
  const member = run.roster.member('worker', agent);
  const past = pastAttemptsOf(board.effectiveHistory(chosen.uid));
  job.attempt = past.charged + 1;
  show(job, 'preparing');
  // Fetched after the ledger was read, so it has the code of every task that the ledger calls landed.
  const stack = stackFor(board, chosen, () => true) ?? [];
  const target = await fetchTarget(run.context, { work: stack.length > 0 });
  // A force-push may have dropped a task that this one builds on.
  await run.dropped.update(board, target);
  if (run.dropped.before(board, chosen).length > 0) return;
  const { git } = run.context.repository;
  const policy = await unattendedPolicy(git, target, await policyAt(git, target), chosen);
  const ground = await layGround(git, board, chosen, target, stack);
  const heldTask = await occupy(run, job, board, chosen, agent, ground, policy);
  const { place } = heldTask;
  const holder = await place.contextOf(agent, variablesOf(run, job));
  const { journal, conflicts, isTakenBack } = await catchUp(run, holder, heldTask, ground);
  const setupFailure = await setUpFor(run, job, holder, chosen, target, policy);

  const snapshot = await withLastReport(holder, await readSnapshot(holder, { quiet: true }), past);
  const task = snapshot.board.requireTask(chosen.uid);
  if (run.signal.aborted || job.stop.signal.aborted || task.claim?.id !== heldTask.task.claim?.id) return;
  const workspace = await observe(holder);
  const attempt = { job, holder, place, task, past, target, policy, journal, before: workspace.fingerprint.content };
  const { conversation } = place.mark;
  const isEscalation = 'isEscalation' in job.planned;
  // A worker that is escalated to would otherwise go on with the conversation in which it has failed.
  const startsAfresh = isEscalation && !member.isReserve;
  const resume = conversation?.agent === agent && !startsAfresh ? conversation : undefined;
  const situation = { snapshot, workspace, ground: ground.commit, resume, conflicts, isTakenBack, setupFailure };
  const briefed = await briefWorker(run, attempt, situation);
  const which = `attempt ${job.attempt}${past.isRepeat ? ' again' : ''}${isEscalation ? ', the last' : ''}`;
  run.tell(task.name, `${which}, by ${agent} in slot ${job.slot}`);
  const startAgent = (): Promise<AgentRun> =>
    start(run, job, member, holder, {
      task,
      network: policy?.network ?? [],
      prompt: briefed.prompt,
      freshPrompt: briefed.freshPrompt,
      assignment: assignmentFor(task, policy),
      resume,
      // Saved at once, so that the conversation goes on even if this process is killed.
      onActivity({ session }) {
        if (session && session !== place.mark.conversation?.session && place.exists)
          place.update({ conversation: { session, usage: null, agent } });
      },
    });
  const steering = new Steering({ ...run.context, agent }, task, (text) => run.tell(task.name, text));
  await steering.noteBriefed(snapshot.board);
  job.steering = steering;
  job.hasStartedAgent = true;
  const result = await duringAttempt(
    holder.repository,
    journal,
    { sharesStash: !isSandboxOn(run.context) },
    startAgent,
  );
  if (place.exists) place.update({ conversation: result.conversation ? { ...result.conversation, agent } : undefined });
  await briefed.remember(result, steering.delivered);
  await judge(run, { ...attempt, task: await steering.finish() }, result);
  await examineIfAwaited(run, job, task);
}

/** The output that the last attempt failed with may have been captured on another machine. */
async function withLastReport(holder: Context, snapshot: Snapshot, { last }: PastAttempts): Promise<Snapshot> {
  const { home } = snapshot;
  if (!home || !last || last.author.key === callerOf(holder).key) return snapshot;
  return withAttachments(holder, snapshot, home.within(holder.repository, ATTACHMENTS_MS));
}
