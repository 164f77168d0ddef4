// The morning report, with each of its tasks as a row.
import { findTask } from '../../actions/find-task.js';
import type { GoalStanding, GoalView, MorningReport } from '../../generated/types.js';
import { unfinishedGoals } from '../../model/goals.js';
import { summarize } from '../../model/indexes.js';
import { submittedTasks } from '../../model/stage.js';
import type { TaskSummary } from '../../model/state.js';
import { dollars, plural, shortId } from '../../views/text.js';
import type { GoalRow, Morning, Rows, Tone } from '../shapes.js';
import { asSentence, type RowMaker } from './rows.js';

const SHOWN = { rows: 30, landed: 15, goals: 10 };

const STANDINGS: Record<GoalStanding, [status: string, tone: Tone]> = {
  proposed: ['proposed', 'attention'],
  working: ['under way', 'active'],
  empty: ['no tasks', 'plain'],
  due: ['to be checked', 'queued'],
  checking: ['being checked', 'active'],
  blocked: ['needs you', 'attention'],
  done: ['done', 'good'],
  abandoned: ['abandoned', 'plain'],
};

export function morningOf(rows: RowMaker, report: MorningReport): Morning {
  const { board } = rows;
  const named = (lines: { id: string; detail?: string }[], limit = SHOWN.rows): Rows => ({
    rows: lines.slice(0, limit).map(({ id, detail }) => rows.full(summarize(findTask(board, id)), detail)),
    total: lines.length,
  });
  const others = (tasks: TaskSummary[]): Rows => {
    const uids = tasks.filter((task) => !rows.needOf(task)).map(({ uid }) => uid);
    return rows.rowsOf(uids, SHOWN.rows);
  };
  const returned = [...board.queue('waiting')].filter(({ stage }) => stage === 'returned');
  const landed = report.landed.toReversed().map(({ id, target, commit, attempts, costUsd }) => {
    const facts = [attempts > 1 && plural(attempts, 'attempt'), costUsd !== null && dollars(costUsd)];
    return { id, detail: [`On ${target} as ${shortId(commit)}`, ...facts].filter(Boolean).join(' · ') };
  });
  const claimed = [...board.queue('claimed')].filter(({ stage }) => stage !== 'landing');
  const submitted = submittedTasks(board).map(summarize);
  const isLanding = (task: TaskSummary): boolean => rows.brief(task).group === 'landing';
  const listed = new Set([...claimed, ...submitted, ...returned].map(({ name }) => name));
  // A task with two needs is listed once, with the more urgent.
  const needs = [...new Set(report.needsHuman.map(({ id }) => id))].map((id) => ({ id }));
  const stuck = report.stuck
    .filter(({ id }) => !listed.has(id))
    .map(({ id, detail }) => ({ id, detail: asSentence(detail) }));
  return {
    since: report.since,
    needs: named(needs),
    running: others(claimed),
    landing: others(submitted.filter(isLanding)),
    returned: others([...returned, ...submitted.filter((task) => !isLanding(task))]),
    stuck: named(stuck),
    landed: named(landed, SHOWN.landed),
    goals: report.goals.slice(0, SHOWN.goals).map(toGoalRow),
    agents: report.agents,
    costUsd: report.costUsd,
    waiting: countWaiting(rows),
    taskCount: Object.values(board.store.counts).reduce((sum, count) => sum + count),
    rejected: board.store.rejected.map(({ commit }) => commit),
  };
}

/** The report's own `left` is whatever its lists leave out, which takes in the tasks of a plan that nobody has accepted. */
function countWaiting(rows: RowMaker): number {
  const { board } = rows;
  const openGoals = unfinishedGoals(board).filter(({ state }) => state === 'open');
  const handedOn = [...board.queue('waiting')].filter((task) => !task.isGoal && rows.brief(task).group === 'ready');
  return board.store.counts.open - openGoals.length + handedOn.length;
}

function toGoalRow({ id, title, standing, tasks, costUsd }: GoalView): GoalRow {
  const [status, tone] = STANDINGS[standing];
  return { name: id, title, status, tone, done: tasks.done, total: tasks.total, costUsd };
}
