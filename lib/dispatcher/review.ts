// One agent's review of a submission, in a worktree of its own that is thrown away.

import { instructionsOf } from '../actions/instructions.js';
import type { AgentRun } from '../agents/runners/run-agent.js';
import type { RunningOptions } from '../checkouts/check-run.js';
import type { ReviewReply } from '../generated/types.js';
import { changedFiles } from '../landing/diffs.js';
import { review } from '../landing/review.js';
import { approve, reject } from '../landing/verdict.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { commandText } from '../model/command-line.js';
import { liveSubmission, verdictsOn } from '../model/stage.js';
import type { Submission, Task } from '../model/state.js';
import { resultsIn, wholeResult } from '../project/landed-message.js';
import { policyAt } from '../project/policy.js';
import { fetchTarget } from '../project/target.js';
import { unattendedPolicy } from '../project/unattended-policy.js';
import { termsFor } from '../sandbox/confine.js';
import { reviewerPrompt } from '../views/reviewer-prompt.js';
import { oneLine } from '../views/text.js';
import { pointsIn, verdictIn } from '../views/verdict-words.js';
import { noteAttempt } from './claims.js';
import { examine } from './examine.js';
import { type Job, type Run, retryThroughOutage, show } from './job.js';
import { isUnavailable, start } from './start.js';
import { storableWhole } from './whole-words.js';
import { Workplace } from './workplace.js';

export async function reviewWith(run: Run, job: Job, task: Task, agent: string): Promise<void> {
  const { context } = run;
  const { id, commit } = task.submission as Submission;
  show(job, 'preparing');
  await examine(run, job, task);
  const shown = await review(context, { task: task.name });
  if (shown.task.submission?.id !== id) return;
  const place = await Workplace.make(context, task, commit, { forReview: true });
  const result = await reviewIn(place, run, job, { task, agent, shown }).finally(() => place.remove([]));
  if (isUnavailable(result) || result.stopped === 'interrupted') return;

  // The user's own program may have signed its verdict itself.
  const { board } = await readSnapshot(context, { quiet: true });
  const now = board.requireTask(task.uid);
  if (!liveSubmission(now, id) || verdictsOn(board, now).some(({ author }) => author.agent === agent)) return;
  // A hold that was set while the agent read calls for another review.
  if ((now.submission?.gate.hold ?? null) !== shown.hold) return;
  const reviewer = { ...context, agent, isAgent: true };
  const verdict = result.outcome === 'finished' ? verdictIn(result.text) : undefined;
  if (verdict) {
    const reasons = (await storableWhole(verdict.reasons, context)) || 'no reason was given';
    const asSeen = { task: task.name, expect: id, expectHold: shown.hold };
    const { text, comments } = pointsIn(reasons);
    await retryThroughOutage(run, () =>
      verdict.approves
        ? approve(reviewer, { ...asSeen, text: reasons })
        : reject(reviewer, { ...asSeen, text: text || 'See the comments on lines.', comments }),
    );
    return;
  }
  const ending = `The review by ${agent} ended with no clear verdict`;
  const note = `${ending}; 'git handoff tail ${task.name}' shows its words in the clone that ran it`;
  await noteAttempt(reviewer, task, note, { outcome: 'no-verdict', charged: false, evidence: null });
  run.tell(task.name, oneLine(`${ending}: ${result.text}`, 300));
}

async function reviewIn(
  place: Workplace,
  run: Run,
  job: Job,
  { task, agent, shown }: { task: Task; agent: string; shown: ReviewReply },
): Promise<AgentRun> {
  const { context, settings } = run;
  const { git } = context.repository;
  await place.fill((task.submission as Submission).commit);
  const there = await place.contextOf(agent);
  const target = await retryThroughOutage(run, () => fetchTarget(context));
  const policy = await unattendedPolicy(git, target, await policyAt(git, target), task);
  const sandbox = termsFor(context, policy);
  const options: RunningOptions = {
    signal: run.signal,
    timeoutMs: settings.timeoutMs,
    sandbox,
    onStart: (command) => show(job, commandText(command)),
    loggingOf: () => ({ tasks: [job.name], kind: 'set-up' }),
  };
  // Outside a sandbox a reviewer runs nothing, and so needs no dependencies.
  const setupFailure = sandbox && (await place.setUp(there, policy, options));
  const { board } = await readSnapshot(context, { quiet: true });
  const instructions = await instructionsOf(context, board, task);
  const earlierAccount = wholeResult(resultsIn(board.effectiveHistory(task.uid)).slice(0, -1));
  const files = await changedFiles(git, shown.base, (task.submission as Submission).commit);
  run.tell(task.name, `review, by ${agent} in slot ${job.slot}`);
  return start(run, job, run.roster.member('reviewer', agent), there, {
    task,
    network: policy?.network ?? [],
    prompt: reviewerPrompt({
      review: shown,
      instructions,
      files,
      earlierAccount,
      isConfined: sandbox !== undefined,
      setupFailure,
    }),
    access: 'read',
  });
}
