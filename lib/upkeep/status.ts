import { fleetOf } from '../actions/worktrees/fleet.js';
import type { StatusReply, TaskSummaryView } from '../generated/types.js';
import { remoteUrl } from '../git/revisions.js';
import { type Context, callerOf } from '../ledger/context.js';
import { readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { sharingOf } from '../ledger/sync/standing.js';
import { DAY } from '../limits.js';
import type { Board } from '../model/board.js';
import { allConflicts, isSettledEdit } from '../model/edit-conflicts.js';
import { endedGoals, type Goal, unfinishedGoals } from '../model/goals.js';
import { holds } from '../model/holder.js';
import { summarize } from '../model/indexes.js';
import { proposals } from '../model/proposals.js';
import { stageOf, submittedTasks } from '../model/stage.js';
import type { TaskSummary } from '../model/state.js';
import { awaitsReview } from '../model/steering.js';
import { droppedAsFetched } from '../project/dropped-landings.js';
import { readRunStatus } from '../reporting/run-status.js';
import { boardUrlAt, boardUrlFrom } from '../views/board-url.js';
import { clockWarnings } from '../views/clock-text.js';
import { toConflictView } from '../views/conflict-text.js';
import { toEntryView } from '../views/entries.js';
import { toGoalView } from '../views/goal-view.js';
import { needsOf } from '../views/needs.js';
import { toQueuedView } from '../views/task-view.js';

/** How long `status` goes on telling an author that an operation was set aside. The task shows it for good. */
const SET_ASIDE_NOTICE_MS = 7 * DAY;

export async function status(context: Context): Promise<StatusReply> {
  const snapshot = await readSnapshot(context);
  const { board } = snapshot;
  const caller = callerOf(context);
  const now = context.now();
  for (const warning of clockWarnings(board, now)) context.warn(warning);
  const views = (tasks: TaskSummary[]): TaskSummaryView[] => tasks.map((task) => toQueuedView(board, task, now));
  const claimed = [...board.queue('claimed')];
  const blocked = [...board.queue('blocked')];
  const submitted = submittedTasks(board).map(summarize);
  const setAside = board
    .entriesBy('aside', caller.key)
    .filter(
      ({ author, time }) => author.agent === caller.agent && now.getTime() - Date.parse(time) < SET_ASIDE_NOTICE_MS,
    );
  const dropped = await droppedAsFetched(context.repository, board);
  return {
    needs: needsOf(board, dropped),
    store: board.store.id,
    agent: caller.agent,
    commit: snapshot.local.tip,
    needsHuman: views(blocked.filter(({ block }) => block?.human)),
    dropped: views(dropped.map(summarize)),
    reviews: views(submitted.filter((task) => awaitsReview(board, task))),
    proposed: views(proposals(board)),
    goals: currentGoals(board, now).map((goal) => toGoalView(board, goal)),
    queue: views(submitted.filter((task) => !awaitsReview(board, task))),
    held: views(claimed.filter((task) => holds(caller, task))),
    waiting: views([...board.queue('waiting')]),
    claimed: views(claimed.filter((task) => !holds(caller, task))),
    fleet: fleetOf(context, board),
    // What other agents say and do is private to this clone.
    run: context.isSandboxed ? null : readRunStatus(context.repository),
    blocked: views(blocked.filter(({ block, stage }) => !block?.human && stage !== 'proposed')),
    setAside: setAside
      .filter((entry) => !isSettledEdit(board, board.operationOf(entry)[0] ?? entry))
      .map((entry) => toEntryView(board, entry)),
    conflicts: allConflicts(board).map((conflict) => toConflictView(board, conflict)),
    counts: board.store.counts,
    sharing: sharingOf(context, snapshot),
    boardUrl: await boardUrl(context, snapshot),
  };
}

/** Those that have been accepted and have not ended, then those that have ended within a day. */
function currentGoals(board: Board, now: Date): Goal[] {
  const goals = unfinishedGoals(board).filter((goal) => stageOf(goal) !== 'proposed');
  for (const goal of endedGoals(board)) {
    if (now.getTime() - Date.parse(goal.updatedAt) > DAY) break;
    if (goal.state === 'done') goals.push(goal);
  }
  return goals;
}

/** The board as the home remote has it: a commit that was never pushed has no page there. */
async function boardUrl({ repository }: Context, { home, verified, incoming }: Snapshot): Promise<string | null> {
  // The last valid commit, as the pages of a rejected one could say anything.
  const commit = (incoming?.kind === 'news' ? incoming.remote : verified)?.valid.commit;
  if (!home || !commit) return null;
  const template = repository.config.get('handoff.boardurl');
  if (template) return boardUrlFrom(template, commit);
  const url = await remoteUrl(repository.git, home.remote);
  return url === undefined ? null : boardUrlAt(url, commit);
}
