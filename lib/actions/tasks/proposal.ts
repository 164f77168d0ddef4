// A person reads a proposed task or a plan, and accepts or rejects all of it.
import { refused } from '../../errors.js';
import { ignoring, readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Author, ProposalReply } from '../../generated/types.js';
import type { Proposal, Step } from '../../ledger/compose.js';
import { type Context, privatePath } from '../../ledger/context.js';
import { onlyAPerson } from '../../ledger/proposing.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import type { DecisionInput } from '../../ledger/transaction.js';
import type { Board } from '../../model/board.js';
import { goalStanding, isGoal, tasksAbove, tasksBelow } from '../../model/goals.js';
import { isSameAgent } from '../../model/holder.js';
import { assertNothingUnfinished } from '../../model/rules/ownership.js';
import { stageOf } from '../../model/stage.js';
import { type Entry, hasEnded, type Task } from '../../model/state.js';
import { sha256 } from '../../signing/canonical.js';
import { revisionsOf, toProposalView, versionOf } from '../../views/proposal-view.js';
import { toTaskView } from '../../views/task-view.js';
import { listOf } from '../../views/text.js';
import { findTask } from '../find-task.js';
import { askPersonSteps } from '../ownership/ask-person.js';
import { claimStatement } from '../ownership/claim.js';
import { goalDoneStep } from '../ownership/finish-goals.js';
import { lifecycle } from '../task-write.js';

export interface Decision {
  verb: 'approve' | 'reject';
  text?: string;
  /** The proposal's `version`, as it was shown. A prefix will do. */
  expect?: string;
}

const SHORTEST_VERSION = 7;

/** Whether a verdict on the task is about the task itself, and not about submitted work. */
export function isProposalOrGoal(task: Task): boolean {
  return isProposed(task) || isGoal(task);
}

/** Undefined for any other task. It uses no network. */
export async function readProposal(context: Context, request: { task: string }): Promise<ProposalReply | undefined> {
  const { board } = await readSnapshot(context, { quiet: true });
  const task = findTask(board, request.task);
  return isProposalOrGoal(task) ? showProposal(context, board, task) : undefined;
}

/** Also notes in this clone what the caller was shown, so that a later approval cannot accept something else. */
export function showProposal(context: Context, board: Board, task: Task): ProposalReply {
  const seen = revisionsOf(board, task).join('\n');
  if (isProposed(task)) ignoring([], () => savePrivateFile(lastReadPath(context, task), seen, { durable: false }));
  if (isProposed(task)) warnOfAbandoned(context, board, [task, ...tasksBelow(board, task)].filter(isProposed));
  return { task: toTaskView(board, task, context.now()), proposal: toProposalView(board, task) };
}

/** The task's own statement comes last, so that the reply is about it. */
export function decisionSteps(context: Context, input: DecisionInput, task: Task, decision: Decision): Step[] {
  const { board, caller } = input;
  const { verb, text, expect } = decision;
  if (context.isAgent) throw onlyAPerson(task, verb);
  if (expect !== undefined && !(expect.length >= SHORTEST_VERSION && versionOf(board, task).startsWith(expect)))
    throw changed(task);
  if (!isProposed(task)) return goalSteps(input, task, decision);
  const family = [...tasksBelow(board, task).filter(isProposed), task];
  if (verb === 'reject')
    return [
      ...holdFollowers(board, family),
      ...family.map((each) => endProposal('abandon', each, `Rejected: ${text}`)),
    ];
  assertNotPartOfProposal(board, task);
  assertHasTasks(board, task);
  if (expect === undefined) assertAsLastRead(context, board, caller, task);
  // A comment is a note, as the briefs of the task and of those below it show notes.
  const comment: Step[] = text ? [{ type: 'note', subject: task.uid, preconditions: {}, body: { text } }] : [];
  return [...comment, ...family.map((each) => endProposal('reopen', each, 'Accepted'))];
}

export function endProposal(type: 'reopen' | 'abandon', task: Task, reason: string): Proposal {
  const body = { ...lifecycle(task, {}), reason };
  return { type, subject: task.uid, preconditions: { ownership: task.ownership }, body };
}

/** A task that has ended frees those that wait for it. Whoever drops a proposal has not seen those, so each is asked about. */
export function holdFollowers(board: Board, dropped: Task[]): Step[] {
  const followers = board.tasks(new Set(dropped.flatMap(({ dependents }) => dependents)));
  return followers
    .filter(({ state }) => state === 'open')
    .flatMap((task) => {
      const names = listOf(dropped.filter(({ uid }) => task.definition.after.includes(uid)).map(({ name }) => name));
      return askPersonSteps(
        task,
        `It was to come after ${names}, which was proposed and then dropped. Should it be done anyway?`,
      );
    });
}

export function isProposed(task: Task): boolean {
  return stageOf(task) === 'proposed';
}

function warnOfAbandoned({ warn }: Context, board: Board, proposed: Task[]): void {
  for (const { name, definition } of proposed)
    for (const earlier of board.tasks(definition.after).filter(({ state }) => state === 'abandoned'))
      warn(`'${name}' is to come after '${earlier.name}', which was abandoned, so it would start without that`);
}

/** A person may take a goal as it is, once its tasks have ended. */
function goalSteps({ board, time }: DecisionInput, goal: Task, { verb, text }: Decision): Step[] {
  const { name } = goal;
  if (verb === 'reject' || hasEnded(goal) || (isGoal(goal) && goalStanding(board, goal) === 'working')) {
    throw refused(
      'not-proposed',
      `cannot ${verb} the goal '${name}': it ${hasEnded(goal) ? `is ${goal.state}` : 'was accepted already'}`,
      {
        data: { task: name },
        hint: hasEnded(goal)
          ? `run 'git handoff show ${name}'`
          : `to have it worked on, run 'git handoff run'; to give it up, run 'git handoff abandon ${name} --reason TEXT'`,
      },
    );
  }
  assertNothingUnfinished(board, goal, 'accept');
  const result = text ? `Accepted as it is: ${text}` : 'Accepted as it is';
  return [
    claimStatement(goal, time, null, { takeover: true, reason: result }),
    goalDoneStep(goal, result, { verdict: 'accepted', commit: null, gaps: [], report: null }),
  ];
}

function assertNotPartOfProposal(board: Board, task: Task): void {
  const whole = tasksAbove(board, task).findLast(isProposed);
  if (!whole) return;
  throw refused('not-proposed', `cannot approve '${task.name}' alone: it is a part of the proposal '${whole.name}'`, {
    data: { task: task.name },
    hint: `reject what you do not want, then run: git handoff review ${whole.name} --approve`,
  });
}

/** A goal has no task while its planner waits for an answer. An imported one may have only tasks that came as ended. */
function assertHasTasks(board: Board, task: Task): void {
  const counts = (child: Task): boolean => task.imported !== null || !hasEnded(child);
  if (!isGoal(task) || board.tasks(task.children).some(counts)) return;
  throw refused('not-proposed', `cannot approve the goal '${task.name}': it has no task`, {
    data: { task: task.name },
    hint: `run: git handoff plan ${task.name} --revise TEXT`,
  });
}

/** What the caller has changed since is no surprise. */
function assertAsLastRead(context: Context, board: Board, caller: Author, task: Task): void {
  const seen = readFileIfPresent(lastReadPath(context, task))?.toString().split('\n');
  const isNews = (id: string): boolean =>
    !seen?.includes(id) && !isSameAgent((board.entry(id) as Entry).author, caller);
  if (seen && revisionsOf(board, task).some(isNews)) throw changed(task);
}

function changed({ name }: Task): Error {
  return refused('proposal-changed', `'${name}' has changed since you read it`, {
    data: { task: name },
    hint: `run 'git handoff review ${name}'`,
  });
}

function lastReadPath({ repository, agent }: Context, { uid }: Task): string {
  return privatePath(repository, 'last-read', sha256(`${uid} ${agent}`));
}
