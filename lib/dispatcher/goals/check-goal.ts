// A fresh agent tries a goal's acceptance list in a throwaway checkout of the target. The run holds the goal meanwhile, as it
// would a task, so the claim keeps other machines from checking it too, and is renewed and handed back like any other.

import { randomUUID } from 'node:crypto';
import { assignmentFor } from '../../actions/worktrees/start.js';
import type { AgentRun } from '../../agents/runners/run-agent.js';
import type { RunningOptions } from '../../checkouts/check-run.js';
import { HandoffError } from '../../errors.js';
import type { Gap } from '../../generated/types.js';
import { validate } from '../../generated/validators/input/findings.js';
import type { Context } from '../../ledger/context.js';
import { LIMITS } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { commandText } from '../../model/command-line.js';
import { isWrittenNote } from '../../model/cost.js';
import { type Goal, tasksBelow } from '../../model/goals.js';
import { policyAt } from '../../project/policy.js';
import { fetchTarget } from '../../project/target.js';
import { unattendedPolicy } from '../../project/unattended-policy.js';
import { termsFor } from '../../sandbox/confine.js';
import { startOf } from '../../views/budget.js';
import { toGoalView } from '../../views/goal-view.js';
import { reasonOf } from '../../views/task-view.js';
import { oneLine } from '../../views/text.js';
import { type ValidatorBriefing, validatorPrompt } from '../../views/validator-prompt.js';
import { take } from '../claims.js';
import { type Job, type Run, retryThroughOutage, show } from '../job.js';
import { isUnavailable, start } from '../start.js';
import { storableWhole } from '../whole-words.js';
import { Workplace } from '../workplace.js';
import { questionBeforeBlock, questionInsteadOf, readClosingJson } from './closing-json.js';
import type { Finding } from './outcome.js';
import { recordCheck } from './record-check.js';

const QUESTION_BYTES = 50_000;

/** If it ends with no verdict, the claim stays. The loop hands it back, and tidies the checkout away. */
export async function checkGoal(run: Run, job: Job, board: Board, goal: Goal, agent: string): Promise<void> {
  const { context, settings } = run;
  const { git } = context.repository;
  show(job, 'preparing');
  const target = await retryThroughOutage(run, () => fetchTarget(context));
  const policy = await unattendedPolicy(git, target, await policyAt(git, target), goal);
  const place = await Workplace.make(context, goal, target.commit, { forReview: true });
  const holder = await place.contextOf(agent);
  const request = { terms: { tip: target.commit }, branch: null, ttlMs: settings.ttlMs, operation: randomUUID() };
  const claim = await retryThroughOutage(run, () => take(holder, goal, request));
  const task = { ...goal, claim };
  job.heldTask = { task, place };

  await place.fill(target.commit);
  const sandbox = termsFor(context, policy);
  const options: RunningOptions = {
    signal: AbortSignal.any([run.signal, job.stop.signal]),
    timeoutMs: settings.timeoutMs,
    sandbox,
    onStart: (command) => show(job, commandText(command)),
  };
  const setupFailure = await place.setUp(holder, policy, options);
  if (options.signal?.aborted) return;
  run.tell(goal.name, `check of the goal, by ${agent} in slot ${job.slot}`);
  const isConfined = sandbox !== undefined;
  job.hasStartedAgent = true;
  const result = await start(run, job, run.roster.member('worker', agent), holder, {
    role: 'validator',
    task,
    network: policy?.network ?? [],
    prompt: validatorPrompt({ ...briefingOf(board, goal), target: target.branch, setupFailure, isConfined }),
    // Outside a sandbox an agent that may only read cannot run the product, so it gets what a worker would.
    ...(isConfined
      ? { access: 'read' }
      : { access: 'write', assignment: { ...assignmentFor(goal, policy), names: [] } }),
  });
  if (isUnavailable(result) || result.stopped === 'interrupted') return;

  const finding = await findingOf(context, result);
  const report = `${result.text.trimEnd()}\n`;
  const entries = await recordCheck(run, holder, { goal, board, claim, commit: target.commit, finding, report });
  for (const entry of entries) {
    if (entry.type === 'release') run.tell(goal.name, oneLine(entry.body.reason ?? '', 300).replace(/^T/, 't'));
    if (entry.type === 'add') run.tell(entry.body.name, `added for a gap: ${oneLine(entry.body.definition.title)}`);
  }
}

async function findingOf(context: Context, result: AgentRun): Promise<Finding> {
  if (result.outcome !== 'finished') return { unclear: result.summary };
  const asking = async (question: string): Promise<Finding> => ({
    question: startOf(await storableWhole(question, context), QUESTION_BYTES),
  });
  const question = questionInsteadOf('gaps', result.text);
  if (question) return asking(question);
  try {
    const { gaps, ...others } = await readClosingJson(context, result, validate, 'the verdict');
    if (gaps.length > 0) return { gaps: gaps.map(withAllDetails) };
    const doubt = questionBeforeBlock(result.text);
    if (doubt) return asking(doubt);
    const [field] = Object.entries(others).find(isReservation) ?? [];
    return field ? { unclear: `it lists no gap, but '${oneLine(field, 40)}' says otherwise` } : { gaps };
  } catch (error) {
    if (error instanceof HandoffError && error.kind === 'invalid') return { unclear: error.message };
    throw error;
  }
}

/** Such as `"met": false` and `"untested": ["item 1"]`. */
function isReservation([field, value]: [string, unknown]): boolean {
  if (/^(all_?|is_?|goal_?)?(met|pass(ed)?|ok|success|accepted)$/i.test(field)) return value === false;
  return (
    /^(un|not_?)(met|tested|tried|verified|checked)|^(skipped|failed|failures|blocked|questions?)$/i.test(field) &&
    (Array.isArray(value) ? value.length > 0 : Boolean(value))
  );
}

/** A validator may put what it saw under a name of its own, such as 'description'. */
function withAllDetails({ title, body, ...others }: Gap): Gap {
  const details = Object.entries(others).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return { title, body: startOf([body, ...details].filter(Boolean).join('\n\n'), LIMITS.text) };
}

function briefingOf(board: Board, goal: Goal): Pick<ValidatorBriefing, 'goal' | 'notes' | 'done' | 'abandoned'> {
  const below = tasksBelow(board, goal);
  const said = board.effectiveHistory(goal.uid).flatMap((entry) => {
    if (isWrittenNote(entry)) return entry.body.text;
    return entry.type === 'block' && entry.body.human ? `A person was asked: ${entry.body.reason}` : [];
  });
  return {
    goal: toGoalView(board, goal),
    notes: said,
    done: below.filter(({ state }) => state === 'done').map(({ definition }) => definition.title),
    abandoned: below
      .filter(({ state }) => state === 'abandoned')
      .map((task) => `${task.definition.title} (${reasonOf(board, task)})`),
  };
}
