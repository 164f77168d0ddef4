// What `note` and `edit` share: a person's word must reach the ledger that a run and a lander read, before they act.
import { HandoffError } from '../../errors.js';
import type { WordEffect, WordReply } from '../../generated/types.js';
import { type Context, callerOf } from '../../ledger/context.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { homeOf } from '../../ledger/sync/home.js';
import { peekAtHome } from '../../ledger/sync/peek.js';
import { transact, type Write, type Written } from '../../ledger/transaction.js';
import { isDispatched } from '../../model/attempts.js';
import type { Board } from '../../model/board.js';
import { tasksBelow } from '../../model/goals.js';
import { holds } from '../../model/holder.js';
import { landingOf, liveSubmission } from '../../model/stage.js';
import { hasEnded, type Task } from '../../model/state.js';
import { isPersonsWord, unseenWords } from '../../model/steering.js';
import { findMeant } from '../find-task.js';
import { type TaskRequest, taskReply, writtenTask } from '../task-write.js';

/** A note must still be quick to write where the home remote does not answer. */
const PEEK_MS = 5000;
const STEERING_EFFECTS: (WordEffect | null)[] = ['reaches-agent', 'reaches-parts', 'sends-back'];

/** Where the home remote cannot be reached, the write is kept in this clone, with a warning. */
export async function writeWord(
  context: Context,
  write: Write<undefined> & { request: TaskRequest },
): Promise<WordReply> {
  const { request } = write;
  let written: Written | undefined;
  let outage: HandoffError | undefined;
  try {
    if (await goesHome(context, request)) written = await transact(context, { ...write, ownership: true });
  } catch (error) {
    if (!(error instanceof HandoffError && error.kind === 'unavailable') || error.code === 'outcome-unknown')
      throw error;
    outage = error;
  }
  const isShared = written !== undefined || !homeOf(context.repository);
  written ??= await transact(context, write);
  const effect = effectOf(context, written);
  if (outage || (!isShared && STEERING_EFFECTS.includes(effect)))
    context.warn(
      `${outage ? `${outage.message}; ` : ''}this is only in this clone, so work on another machine can land without it until you run 'git handoff sync'`,
    );
  return { ...taskReply(context, written), effect };
}

async function goesHome(context: Context, request: TaskRequest): Promise<boolean> {
  const home = homeOf(context.repository);
  if (!home || context.isAgent || request.offline) return false;
  const { board, verified } = await readSnapshot(context, { quiet: true });
  const caller = callerOf(context);
  const task = findMeant(board, caller, request.task);
  if (hasEnded(task) || holds(caller, task)) return false;
  if (isUnderWay(board, task)) return true;
  if (!verified?.board.task(task.uid)) return false;
  // Another machine may have taken the task since this clone last heard from the home remote.
  const homeBoard = await peekAtHome(context, home.within(context.repository, PEEK_MS));
  const there = homeBoard?.task(task.uid);
  if (!homeBoard || !there) return false;
  return isUnderWay(homeBoard, there) || landingOf(there) !== null;
}

function isUnderWay(board: Board, task: Task): boolean {
  return [task, ...tasksBelow(board, task)].some((each) => each.claim !== null || liveSubmission(each) !== undefined);
}

function effectOf(context: Context, written: Written): WordEffect | null {
  const { board, entries } = written;
  const task = writtenTask(written);
  const reaches = (part: Task): boolean => isUnderWay(board, part) && unseenWords(board, part).length > 0;
  if (entries.some(isPersonsWord) && tasksBelow(board, task).some(reaches)) return 'reaches-parts';
  if (holds(callerOf(context), task)) return null;
  if (landingOf(task)) return 'too-late';
  if (!entries.some(isPersonsWord)) return context.isAgent && isDispatched(board, task) ? 'not-a-person' : null;
  const isUnderRun = unseenWords(board, task).length > 0;
  if (liveSubmission(task)) return isUnderRun ? 'sends-back' : 'lands-anyway';
  if (!task.claim) return null;
  return isDispatched(board, task) ? 'reaches-agent' : 'shown-to-holder';
}
