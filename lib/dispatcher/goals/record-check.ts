// Stores a check of a goal: the report, the verdict and the tasks for its gaps are one operation, which also ends the claim.

import { randomUUID } from 'node:crypto';
import { askPersonSteps } from '../../actions/ownership/ask-person.js';
import { goalDoneStep, observedAt } from '../../actions/ownership/finish-goals.js';
import { lifecycle } from '../../actions/task-write.js';
import { addStatement, unusedName } from '../../actions/tasks/add.js';
import { refused } from '../../errors.js';
import type { CheckedAnnotation, Definition, Gap, ReportRef } from '../../generated/types.js';
import type { Proposal, Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { updateNote } from '../../ledger/notes.js';
import { storeReport } from '../../ledger/reports/reports.js';
import { transact } from '../../ledger/transaction.js';
import { annotate } from '../../model/annotation.js';
import type { Board } from '../../model/board.js';
import { isWrittenNote } from '../../model/cost.js';
import { type Goal, tasksBelow } from '../../model/goals.js';
import type { Claim, Entry, Task } from '../../model/state.js';
import { nameFromTitle } from '../../model/task-name.js';
import { plural, shortId } from '../../views/text.js';
import { type Run, retryThroughOutage } from '../job.js';
import { type Finding, outcomeOf } from './outcome.js';

export interface Check {
  /** The goal and the board as they were when the target was fetched for it. */
  goal: Goal;
  board: Board;
  claim: Claim;
  commit: string;
  finding: Finding;
  /** All that the validator said at its end. */
  report: string;
}

/** Resolves to the envelopes that were written. */
export async function recordCheck(run: Run, holder: Context, check: Check): Promise<Entry[]> {
  const request = { operation: randomUUID() };
  const { entries } = await retryThroughOutage(run, () =>
    transact(holder, {
      verb: 'run',
      request,
      ownership: true,
      // An agent's words stay in this clone, unless the user shares its logs.
      prepare: ({ snapshot }) =>
        storeReport(holder, snapshot, Buffer.from(check.report), { private: !run.settings.shareLogs }),
      decide: ({ board }, report) => checkSteps(board, check, report),
    }),
  );
  await updateNote(holder, check.commit);
  return entries;
}

function checkSteps(board: Board, check: Check, report: ReportRef): Step[] {
  const { claim, commit, finding } = check;
  const goal = board.requireTask(check.goal.uid);
  if (goal.claim?.id !== claim.id) throw refused('claim-lost', `the claim on '${goal.name}' ended during its check`);
  const preconditions = { claim: claim.id };
  const body = { kind: 'file' as const, name: 'check of the goal', after: observedAt(commit), report };
  const keepReport: Step = { type: 'capture', subject: goal.uid, preconditions, body };
  const release = (reason: string, extra: Pick<Proposal, 'meta'> = {}): Step => ({
    type: 'release',
    subject: goal.uid,
    preconditions,
    body: lifecycle(goal, { reason }),
    ...extra,
  });
  if (basisOf(board, goal) !== basisOf(check.board, check.goal))
    return [keepReport, release('The goal or its tasks changed during the check, so it is checked again')];

  const gaps = 'gaps' in finding ? finding.gaps : undefined;
  const checked: CheckedAnnotation = {
    verdict: gaps ? (gaps.length > 0 ? 'gaps' : 'met') : 'unclear',
    commit,
    gaps: gaps?.map(({ title }) => title) ?? [],
    report: report.sha256,
  };
  const outcome = outcomeOf(finding, goal.name, board.effectiveHistory(goal.uid));
  switch (outcome.next) {
    case 'done':
      return [keepReport, goalDoneStep(goal, `The goal is met: a check at ${shortId(commit)} found no gap`, checked)];
    case 'ask':
      return [keepReport, ...askPersonSteps(goal, outcome.question, annotate({ checked }))];
    case 'check-again':
      return [keepReport, release(outcome.reason, annotate({ checked }))];
    case 'add-tasks':
      return [
        keepReport,
        release(`The check found ${plural(outcome.gaps.length, 'gap')}`, annotate({ checked })),
        ...outcome.gaps.map((gap) => gapStep(goal, gap)),
      ];
  }
}

/** All that a verdict rests on besides the code. A verdict counts only if none of it has changed. */
function basisOf(board: Board, goal: Task): string {
  const notes = board.effectiveHistory(goal.uid).filter(isWrittenNote);
  const awaited = [...tasksBelow(board, goal), ...board.tasks(goal.definition.after)];
  return JSON.stringify([
    goal.revision.id,
    goal.goal,
    notes.map(({ id }) => id),
    awaited.map(({ ownership }) => ownership),
  ]);
}

function gapStep(goal: Task, { title, body = '' }: Gap): Step {
  const { priority, labels } = goal.definition;
  return (_, board) =>
    addStatement(board, unusedName(board, nameFromTitle(title) ?? 'gap'), {
      title,
      body,
      priority,
      labels,
      parent: goal.uid,
      commands: requiredByPlan(board, goal),
    });
}

/** What `import --require` gave the tasks that came with the goal. A later edit may be an agent's, so none counts. */
function requiredByPlan(board: Board, { uid, children: [first] }: Task): Definition['commands'] {
  const added = first === undefined ? undefined : board.entry(first);
  return added?.type === 'add' && added.sequence === board.entry(uid)?.sequence && !added.annotations?.sandboxed
    ? added.body.definition.commands
    : [];
}
