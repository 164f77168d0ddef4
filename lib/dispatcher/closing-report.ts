// The morning report of one run: its own landings and spending, and what its tasks wait for.
import type { MorningReport, Need, RunWait } from '../generated/types.js';
import { callerOf } from '../ledger/context.js';
import type { Board } from '../model/board.js';
import { summarize } from '../model/indexes.js';
import { stageOf } from '../model/stage.js';
import type { Entry, Task } from '../model/state.js';
import { usageSince } from '../model/usage.js';
import { reportOf } from '../reporting/morning-report.js';
import { needsOf, toNeed } from '../views/needs.js';
import type { Run } from './job.js';

export interface Closing {
  startedAt: string;
  /** The names of the tasks that this run has landed. */
  landed: string[];
  waiting: RunWait[];
}

export function closingReport({ context, dropped, pullRequests }: Run, board: Board, closing: Closing): MorningReport {
  const { startedAt, waiting } = closing;
  const taskOf = (name: string): Task => board.requireTask(board.uidNamed(name) as string);
  const own = new Set([...closing.landed, ...waiting.map(({ task }) => task)]);
  const isOwn = ({ id }: { id: string }): boolean => own.has(id);
  // A pull request that the run could not open or follow waits for more than the host.
  const hasFailedAtHost = ({ id, why }: Need): boolean =>
    why === 'pull-request' &&
    pullRequests !== undefined &&
    waiting.some((each) => each.task === id && each.why === 'obstacle');
  const { key } = callerOf(context);
  // What its agents have proposed lies outside a run that was given names or labels.
  const wasProposedHere = ({ id, why }: Need): boolean => {
    const { author, time } = board.entry(taskOf(id).uid) as Entry;
    return why === 'proposed' && author.key === key && time >= startedAt;
  };
  const recorded = needsOf(board, dropped.on(board)).filter(
    (need) => (isOwn(need) || wasProposedHere(need)) && !hasFailedAtHost(need),
  );
  const isRecorded = new Set(recorded.map(({ id }) => id));
  // Only the run knows what it has put aside, and that it wants a review which the policy does not ask for.
  const noticed = waiting.flatMap(({ task, why, detail }): Need[] =>
    (why === 'obstacle' || why === 'review') && !isRecorded.has(task)
      ? [toNeed(summarize(taskOf(task)), why, detail)]
      : [],
  );
  // It also knows why none of its reviewers was started.
  const reviews = new Map(waiting.filter(({ why }) => why === 'review').map(({ task, detail }) => [task, detail]));
  const needs = [...recorded, ...noticed].map((need) => ({
    ...need,
    detail: (need.why === 'review' && reviews.get(need.id)) || need.detail,
  }));
  const usage = [...usageSince(board, startedAt)].filter(({ author }) => author.key === key);
  const report = reportOf(board, { since: startedAt, now: context.now(), needs, stuck: [], usage });
  const running = report.running.filter(isOwn).filter(({ id }) => !needs.some((need) => need.id === id));
  const goals = report.goals.filter((goal) => isOwn(goal) || ['done', 'abandoned'].includes(goal.standing));
  const listed = new Set([...needs, ...running, ...goals].map(({ id }) => id));
  const unlisted = waiting.filter(({ task }) => !listed.has(task));
  const stuck = unlisted.filter(({ task, why }) => why !== 'not-started' && stageOf(taskOf(task)) !== 'proposed');
  const landed = new Set(closing.landed);
  return {
    ...report,
    landed: report.landed.filter(({ id }) => landed.has(id)),
    stuck: stuck.map(({ task, detail }) => ({ id: task, detail })),
    running,
    goals,
    left: unlisted.length - stuck.length,
  };
}
