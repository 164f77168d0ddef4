import { HandoffError, refused } from '../../errors.js';
import type { ClaimReply, Inspection } from '../../generated/types.js';
import { readBranch } from '../../git/content.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { type DecisionInput, transact } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { readyTasks } from '../../model/ready.js';
import { stageOf } from '../../model/stage.js';
import { UNFINISHED_STATES } from '../../model/state.js';
import { policyOrWarn } from '../../project/policy.js';
import { SMALLEST_CLAIM_BUDGET } from '../../views/budget.js';
import { oneLine, plural } from '../../views/text.js';
import { claimReply } from '../briefing.js';
import { findHandoff } from '../handoff/find-handoff.js';
import { type CheckedHandoff, checkHandoff, resumeReply, resumeStatement } from '../handoff/resume.js';
import { claimSteps } from '../ownership/claim.js';
import { skewedExpiry, warnOfClocks } from '../ownership/expired-claim.js';
import { assertTtl, type TaskRequest } from '../task-write.js';
import { type PollOptions, poll } from './poll.js';

export interface ClaimReadyRequest extends Omit<TaskRequest, 'task'>, PollOptions {
  /** Only tasks that have all of these. */
  labels?: string[];
  ttlMs?: number;
  /** For the brief. */
  budget?: number;
}

type Choice = Omit<ClaimReadyRequest, 'waitMs' | 'signal'>;

/** Picks the first ready task and claims it in one step. A handoff is resumed. */
export async function claimReady(context: Context, request: ClaimReadyRequest = {}): Promise<ClaimReply> {
  // How long the caller would wait is no part of the request that an operation id stands for.
  const { waitMs: _waitMs, signal: _signal, ...choice } = request;
  assertTtl(choice.ttlMs);
  const reported = new Set<string>();
  return poll(context, request, 'nothing-ready', () => claimFirst(context, choice, reported));
}

/** `reported` holds the tasks that the caller has been warned of. */
async function claimFirst(context: Context, request: Choice, reported: Set<string>): Promise<ClaimReply> {
  const [branch, policy] = await Promise.all([readBranch(context.repository.git), policyOrWarn(context)]);
  let inspection: Inspection | undefined;

  // The pick is part of the decision, so whoever loses a race picks again from what is left.
  const decide = async (input: DecisionInput): Promise<Step[]> => {
    const { board, caller, time } = input;
    const passedOver: { task: string; code: string }[] = [];
    const filter = { agent: caller.agent, worktree: caller.worktree, time, labels: request.labels };
    for (const { uid, name, state } of readyTasks(board, filter)) {
      const task = board.requireTask(uid);
      const checked = state === 'waiting' ? await tryHandoff(context, input, name, request) : skewedExpiry(input, task);
      if (!checked || (checked instanceof HandoffError && stageOf(task) === 'returned'))
        return claimSteps(task, time, branch, request);
      if (!(checked instanceof HandoffError)) {
        inspection = checked.inspection;
        return [resumeStatement(input, checked, request)];
      }
      passedOver.push({ task: name, code: checked.code });
      const what = state === 'waiting' ? 'a handoff' : 'a task';
      if (!reported.has(uid))
        context.warn(`passed over ${what}: ${[checked.message, checked.hint ?? []].flat().join('; ')}`);
      reported.add(uid);
    }
    throw nothingReady(board, request, passedOver);
  };

  const written = await transact(context, { verb: 'claim --ready', request, ownership: true, decide });
  warnOfClocks(context, written);
  return written.entries.at(-1)?.type === 'resume'
    ? resumeReply(context, written, inspection, request)
    : claimReply(context, written, policy, request.budget && Math.max(request.budget, SMALLEST_CLAIM_BUDGET));
}

/**
 * Runs the checks of `resume`, acknowledging nothing. A refusal is returned, so that the caller can try the next task.
 */
async function tryHandoff(
  context: Context,
  input: DecisionInput,
  name: string,
  request: Choice,
): Promise<CheckedHandoff | HandoffError> {
  try {
    return await checkHandoff(context, input, findHandoff(input.board, input.caller, name), request);
  } catch (error) {
    if (error instanceof HandoffError && error.kind === 'refused') return error;
    throw error;
  }
}

/** `unfinished` lets a worker tell a queue that is drained from one that is only held up. */
function nothingReady(board: Board, { labels = [] }: Choice, passedOver: object[]): HandoffError {
  const { counts } = board.store;
  const unfinished = UNFINISHED_STATES.reduce((sum, state) => sum + counts[state], 0);
  const labelled = labels.length > 0 ? ` labelled ${labels.map((label) => `'${oneLine(label)}'`).join(' and ')}` : '';
  return refused(
    'nothing-ready',
    `no task${labelled} is ready; the store has ${plural(unfinished, 'unfinished task')}`,
    {
      data: { unfinished, passedOver },
      hint: `${unfinished > 0 ? "run 'git handoff list' to see them" : "run 'git handoff add TITLE'"}, or wait for work with '--wait'`,
    },
  );
}
