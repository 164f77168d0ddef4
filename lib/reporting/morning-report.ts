// What has happened since some time, and what waits now. `summary` prints it, and so does `run` when it ends.

import type {
  AgentTotals,
  GoalView,
  MorningReport,
  Need,
  ReportedLanding,
  ReportLine,
  UsageAnnotation,
} from '../generated/types.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { DAY } from '../limits.js';
import type { Board } from '../model/board.js';
import { sumOfCosts } from '../model/cost.js';
import { endedGoals, isGoal, unfinishedGoals } from '../model/goals.js';
import { unfinishedBefore, waitedForBy } from '../model/graph.js';
import { type Claim, type Entry, hasExpired, type Task, type TaskSummary, UNFINISHED_STATES } from '../model/state.js';
import { isOutdated } from '../model/steering.js';
import { endOf, type UsageEntry, usageSince } from '../model/usage.js';
import { droppedAsFetched } from '../project/dropped-landings.js';
import { sinceTime } from '../since.js';
import { toGoalView } from '../views/goal-view.js';
import { needsOf } from '../views/needs.js';
import { first } from '../views/overview.js';
import { pullRequestLine } from '../views/pull-request-text.js';
import { listOf, relativeTime } from '../views/text.js';
import { readPutAside } from './put-aside.js';

export interface ReportRequest {
  /** A duration such as '8h', or a time. By default, a day before an agent last ended, or before now if none has. */
  since?: string;
}

/** Landings are in the order of their times but for wrong clocks. After so many older ones in a row, no more are read. */
const OLDER_LANDINGS = 100;

export function morningReport(context: Context, request: ReportRequest = {}): Promise<MorningReport> {
  return ledgerReport(context, request, (board) => readPutAside(context.repository, board));
}

/** With no `noticed`, it has nothing that is private to this clone. */
export async function ledgerReport(
  context: Context,
  request: ReportRequest = {},
  noticed?: (board: Board) => Need[],
): Promise<MorningReport> {
  const now = context.now();
  const given = request.since === undefined ? undefined : sinceTime(request.since, now);
  const { board } = await readSnapshot(context);
  const since = given ?? startOfLastNight(board, now);
  const needs = needsOf(board, await droppedAsFetched(context.repository, board));
  for (const need of noticed?.(board) ?? []) if (!needs.some(({ id }) => id === need.id)) needs.push(need);
  const stuck = stuckTasks(board, needs, now);
  const report = reportOf(board, { since, now, needs, stuck, usage: [...usageSince(board, since)] });
  const unfinished = UNFINISHED_STATES.reduce((sum, state) => sum + board.store.counts[state], 0);
  const named = [...needs, ...stuck, ...report.running, ...report.goals].map(({ id }) => taskNamed(board, id));
  const listed = new Set(named.filter(({ state }) => UNFINISHED_STATES.includes(state)).map(({ uid }) => uid));
  return { ...report, left: unfinished - listed.size };
}

export interface ReportFacts {
  since: string;
  now: Date;
  needs: Need[];
  stuck: ReportLine[];
  usage: UsageEntry[];
}

export function reportOf(board: Board, { since, now, needs, stuck, usage }: ReportFacts): Omit<MorningReport, 'left'> {
  const agents = totalsOf(usage);
  return {
    since,
    until: now.toISOString(),
    landed: landedSince(board, since, usage),
    needsHuman: needs,
    stuck,
    running: [...board.queue('claimed')].flatMap((task) => runningLine(board, task, now) ?? []),
    goals: goalsSince(board, since),
    agents,
    costUsd: sumOfCosts(agents.map(({ costUsd }) => costUsd)),
  };
}

/** Friday's run is still what a person wants to read on Monday. */
function startOfLastNight(board: Board, now: Date): string {
  const [latest] = first(usageSince(board), 1);
  const end = latest ? Date.parse(endOf(latest.annotations.usage, latest.time)) : now.getTime();
  return new Date(Math.min(end, now.getTime()) - DAY).toISOString();
}

function landedSince(board: Board, since: string, usage: UsageEntry[]): ReportedLanding[] {
  const recent = new Map<string, UsageAnnotation[]>();
  for (const { subject, annotations } of usage)
    recent.set(subject, [...(recent.get(subject) ?? []), annotations.usage]);
  const landed = new Map<string, ReportedLanding>();
  let olderInARow = 0;
  for (const position of [...board.readAll<number>('landed/')].sort((one, other) => other - one)) {
    const { subject, time, annotations } = board.entryAt(position) as Entry;
    olderInARow = time < since ? olderInARow + 1 : 0;
    if (olderInARow > OLDER_LANDINGS) break;
    if (time < since || !subject || !annotations?.landing || landed.has(subject)) continue;
    const { name, definition, costUsd = null } = board.requireTask(subject);
    const { target, commit } = annotations.landing;
    landed.set(subject, {
      id: name,
      title: definition.title,
      target,
      commit,
      time,
      attempts: startsOf(board, subject, costUsd, recent.get(subject)).filter(({ role }) => role === 'worker').length,
      costUsd,
    });
  }
  return [...landed.values()].reverse();
}

/** The starts behind a task's whole cost. Its history is read only where the `recent` ones do not add up to that. */
function startsOf(
  board: Board,
  uid: string,
  costUsd: number | null,
  recent: UsageAnnotation[] = [],
): UsageAnnotation[] {
  if (sumOfCosts(recent.map((start) => start.costUsd)) === costUsd) return recent;
  return board.effectiveHistory(uid).flatMap(({ annotations }) => annotations?.usage ?? []);
}

function totalsOf(usage: UsageEntry[]): AgentTotals[] {
  const totals = new Map<string, AgentTotals>();
  for (const { agent: name, role, durationMs, costUsd } of usage
    .map(({ annotations }) => annotations.usage)
    .reverse()) {
    const key = `${role} ${name}`;
    const total = totals.get(key) ?? { name, role, runs: 0, unpriced: 0, durationMs: 0, costUsd: null };
    total.runs++;
    total.unpriced += Number(costUsd === null);
    total.durationMs += durationMs;
    total.costUsd = sumOfCosts([total.costUsd, costUsd]);
    totals.set(key, total);
  }
  return [...totals.values()];
}

function goalsSince(board: Board, since: string): GoalView[] {
  const goals = unfinishedGoals(board);
  for (const goal of endedGoals(board)) {
    if (goal.updatedAt < since) break;
    goals.push(goal);
  }
  return goals.map((goal) => toGoalView(board, goal));
}

function runningLine(board: Board, { name, claim, stage }: TaskSummary, now: Date): ReportLine | undefined {
  if (!claim || hasExpired(claim, now.toISOString())) return undefined;
  const who = stage === 'landing' ? 'it is landing' : claim.holder.agent;
  const began = relativeTime((board.entry(claim.id) as Entry).time, now);
  return { id: name, detail: `${who}, on ${board.key(claim.holder.key)?.name}, began ${began}` };
}

/** The tasks that nobody works on though they are under way, and those that wait for one of these or for a person. */
function stuckTasks(board: Board, needs: Need[], now: Date): ReportLine[] {
  const needed = new Set(needs.map(({ id }) => id));
  const stuck: ReportLine[] = [];
  for (const state of ['blocked', 'claimed', 'waiting'] as const) {
    for (const task of board.queue(state)) {
      const detail = needed.has(task.name) ? undefined : standstillOf(board, task, now);
      if (detail) stuck.push({ id: task.name, detail });
    }
  }
  const causes = new Set([...needed, ...stuck.map(({ id }) => id)]);
  for (const name of causes) {
    for (const task of board.tasks(waitedForBy(taskNamed(board, name)))) {
      if (task.state !== 'open' || isGoal(task) || causes.has(task.name)) continue;
      causes.add(task.name);
      stuck.push({ id: task.name, detail: `it waits for ${namesOf(unfinishedBefore(board, task)) || name}` });
    }
  }
  return stuck;
}

function standstillOf(board: Board, task: TaskSummary, now: Date): string | undefined {
  const { block, claim, stage, handoff, pullRequest = null } = task;
  if (stage === 'proposed') return undefined;
  if (block) return `it is blocked: ${block.reason}`;
  if (claim) return hasExpired(claim, now.toISOString()) ? expiredText(claim, now) : undefined;
  if (stage === 'pull-request') return pullRequestLine({ pullRequest });
  if (stage === 'returned') return 'it was sent back, and waits for a worker';
  if (stage === null) return `it is handed off to ${handoff?.to ?? 'anyone'}`;
  const submitted = board.requireTask(task.uid);
  if (isOutdated(board, submitted)) return "it is out of date, and 'git handoff run' gives it back to a worker";
  const before = unfinishedBefore(board, submitted);
  return before.length > 0 ? `it lands after ${namesOf(before)}` : "it is queued, and 'git handoff land' lands it";
}

function expiredText({ holder, expiresAt }: Claim, now: Date): string {
  return `the claim of ${holder.agent} expired ${relativeTime(expiresAt, now)}`;
}

function namesOf(tasks: Task[]): string {
  return listOf(tasks.map(({ name }) => name));
}

function taskNamed(board: Board, name: string): Task {
  return board.requireTask(board.uidNamed(name) as string);
}
