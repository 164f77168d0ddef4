// Keeps agents from choosing their own work. Every statement of every write passes through here, so the guarantee holds
// for each verb that adds, edits or takes up a task, whether it came from the command line, MCP or a broker.
import { type HandoffError, refused } from '../errors.js';
import type { AddStatement, Author, EditStatement } from '../generated/types.js';
import { LIMITS } from '../limits.js';
import { PROPOSAL_SOURCE } from '../model/annotations/proposed.js';
import type { Board } from '../model/board.js';
import { changedFields } from '../model/edit-conflicts.js';
import { goalStanding, isGoal, tasksAbove } from '../model/goals.js';
import { isSameAgent } from '../model/holder.js';
import { familyOf, isPart } from '../model/parts.js';
import { awaitsAcceptance } from '../model/proposals.js';
import type { Entry, Task } from '../model/state.js';
import type { Proposal, Step } from './compose.js';
import type { Context } from './context.js';
import { holdsForRun, isUnderRun } from './under-run.js';

const WORDING = ['title', 'body', 'spec'];

type Add = AddStatement & Pick<Proposal, 'meta'>;

interface Writer {
  caller: Author;
  time: string;
  /** False for the run itself, whoever started it. */
  isAgent: boolean;
  isUnderRun: boolean;
}

export function guardSteps(
  context: Context,
  { board, caller, time }: { board: Board; caller: Author; time: string },
  steps: Step[],
): Step[] {
  const underRun = isUnderRun(context, board, caller);
  const writer = { caller, time, isAgent: (context.isAgent && !context.isRun) || underRun, isUnderRun: underRun };
  return steps.map(
    (step) => (earlier, next) => guard(typeof step === 'function' ? step(earlier, next) : step, next, writer),
  );
}

/** The task starts out blocked, which keeps every version of this program from offering it. */
export function asProposed(statement: Add, proposer: string, time: string): Add {
  const origin = statement.body.imported ?? {
    source: PROPOSAL_SOURCE,
    id: '',
    state: 'open',
    createdAt: time,
    reason: null,
  };
  const reason = `Proposed by ${proposer}, and waits for a person to accept it`;
  const imported = origin.state === 'open' ? { ...origin, state: 'blocked' as const, reason } : origin;
  return { ...statement, body: { ...statement.body, imported }, meta: { ...statement.meta, proposed: {} } };
}

export function onlyAPerson(
  task: Task,
  verb: string,
  hint = `a person reads it with: git handoff review ${task.name}`,
): HandoffError {
  return refused('person-only', `cannot ${verb} '${task.name}': only a person can, and you are taken for an agent`, {
    data: { task: task.name },
    hint,
  });
}

function guard(statement: Proposal, board: Board, writer: Writer): Proposal {
  if (statement.type === 'add') return writer.isUnderRun ? addedUnderRun(statement, board, writer) : statement;
  if (statement.type !== 'edit' && !writer.isAgent) return statement;
  const task = statement.subject && board.task(statement.subject);
  if (!task) return statement;
  if (statement.type === 'edit') assertMayEdit(statement, task, board, writer);
  else if (statement.type !== 'note') assertMayMove(statement, task, board, writer);
  else if (writer.isUnderRun) assertMayNote(statement, task, board);
  return statement;
}

/** The agent that checks a goal takes the notes on it for changes to the acceptance list. */
function assertMayNote({ meta }: Proposal, task: Task, board: Board): void {
  if (meta?.goal) throw onlyAPerson(task, 'set the acceptance list of');
  if (isGoal(task) && !awaitsAcceptance(board, task)) throw onlyAPerson(task, 'add a note to the goal');
}

function addedUnderRun(statement: Add, board: Board, { caller, time }: Writer): Add {
  const above = tasksAbove(board, statement.body);
  const own = above.findIndex((task) => !isGoal(task) && holdsForRun(board, caller, task));
  const isOwnPart =
    own >= 0 && !statement.meta?.goal && !above.slice(0, own).some((task) => awaitsAcceptance(board, task));
  if (!isOwnPart) return asProposed(statement, caller.agent, time);
  assertRoomForPart(board, above);
  return { ...statement, meta: { ...statement.meta, part: {} } };
}

/** The bounds hold for the task that a person gave, with the parts of its parts, so splitting always comes to an end. */
function assertRoomForPart(board: Board, above: Task[]): void {
  const [given, ...parts] = familyOf(board, above[0] as Task);
  const isTooDeep = above.findIndex(({ uid }) => uid === given.uid) >= LIMITS.partDepth;
  if (!isTooDeep && parts.length < LIMITS.parts) return;
  const bound = isTooDeep ? `is split ${LIMITS.partDepth} levels deep` : `has ${LIMITS.parts} parts`;
  throw refused('too-many-parts', `cannot add a part: '${given.name}' ${bound}, which is the limit`, {
    data: { task: given.name },
    hint: 'do the work in your own task, or add it with no parent, which proposes it to a person',
  });
}

function assertMayEdit({ body: { definition } }: EditStatement, task: Task, board: Board, writer: Writer): void {
  if (isGoal(task) && (definition.commands.length > 0 || definition.scan))
    throw refused(
      'is-a-goal',
      `cannot require a command or a scan of '${task.name}': it is a goal, which no worker gets`,
      {
        data: { task: task.name },
        hint: 'require it of one of its tasks, or in .handoffconfig',
      },
    );
  if (!writer.isUnderRun || awaitsAcceptance(board, task)) return;
  // A part that left its task would be new work that nobody has accepted.
  if (definition.parent !== task.definition.parent) throw onlyAPerson(task, 'change the parent of');
  if (isGoal(task)) throw onlyAPerson(task, 'edit the goal');
  if (task.wasProposed && !holdsForRun(board, writer.caller, task)) throw onlyAPerson(task, 'edit the accepted task');
  // A reviewer judges the work by these words.
  const isReworded = changedFields(task.definition, definition).some((field) => WORDING.includes(field));
  if (isReworded && !(isPart(board, task) && task.runs.length === 0 && !task.claim))
    throw onlyAPerson(task, 'reword', "if the task is wrong or cannot be done, end your reply with 'Question:'");
}

function assertMayMove({ type }: Proposal, task: Task, board: Board, { caller, isUnderRun }: Writer): void {
  if (awaitsAcceptance(board, task)) {
    const isWithdrawal = type === 'abandon' && isSameAgent((board.entry(task.uid) as Entry).author, caller);
    if (!isWithdrawal) throw onlyAPerson(task, 'decide on the proposed task');
  } else if (isUnderRun && task.block?.stopped) {
    throw onlyAPerson(task, 'decide on the stopped task', 'leave it as it is');
  } else if (isGoal(task) && (isUnderRun || type === 'claim')) {
    // Whoever ends the last task of a goal that has no acceptance list also finishes that goal.
    const isFinishing = type === 'done' || (type === 'claim' && goalStanding(board, task) === 'due');
    if (!isFinishing || task.goal.acceptance.length > 0) throw onlyAPerson(task, 'decide on the goal');
  }
}
