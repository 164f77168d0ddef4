// Which jobs a run starts next, and with which agents. Like `decide`, of which it is a part, it is a pure function.
import type { TaskCap } from '../model/task-cost.js';
import { Grants, shareOf } from './cost/budget.js';

/** The time of something that is not due. */
export const NEVER = Number.POSITIVE_INFINITY;

export interface AgentState {
  name: string;
  slots: number;
  /** Zero for an agent that is awake, and NEVER for one that this run can no longer use. */
  restsUntil: number;
  /** What a start is expected to cost. Zero if the agent reports no cost, and null while nothing is known. */
  expectedUsd: number | null;
}

/** A task that a worker could take, or go on with; or a goal that one of the workers could check. */
export interface Candidate {
  task: string;
  /** The agent under whose name this clone holds it, between two attempts. */
  heldBy: string | null;
  /** The only agent that its handoff admits. */
  onlyFor: string | null;
  /** The agent that worked on it last, which may still have the conversation. */
  lastAgent: string | null;
  /** The end of the pause after a crash. */
  notBefore: number;
  /** The question for a person, once no attempt is left. */
  stuck: string | null;
  /** An obstacle stands in its way, which no agent can remove. */
  isPutAside: boolean;
  /** If the next attempt fails, a person is asked. */
  isLastAttempt: boolean;
  cap?: TaskCap;
}

export interface Submitted {
  task: string;
  /** The reviewers that may still give the verdict that it lacks. */
  reviewers: string[];
  mayLand: boolean;
  cap?: TaskCap;
}

export interface AgentJob {
  kind: 'work' | 'review';
  task: string;
  agent: string;
  /** What the agent may spend, under a cap on cost. */
  grantUsd?: number;
  isEscalation?: boolean;
}

export type PlannedJob =
  | AgentJob
  | { kind: 'ask'; task: string; question: string }
  | { kind: 'hand-back' | 'tidy' | 'finish'; task: string }
  | { kind: 'land'; tasks: string[] };

export interface Situation {
  now: number;
  /** In order of preference. */
  workers: AgentState[];
  reviewers: AgentState[];
  /** The agent that gets each task's last attempt. */
  escalation: AgentState | null;
  running: PlannedJob[];
  /** The most urgent first. */
  candidates: Candidate[];
  submitted: Submitted[];
  /** The goals that have no acceptance list, and whose tasks have ended. */
  finishedGoals?: string[];
  /** The tasks that have a worktree of ours which they no longer need. */
  spent: string[];
  /** The tasks that this run has worked on, and how many it may. */
  started: ReadonlySet<string>;
  maxTasks: number;
  /** The part of the cap on cost that is neither spent nor granted. Without any, what is finished still lands. */
  freeUsd: number;
}

export interface Plan {
  start: PlannedJob[];
  /** When something that cannot start now could, with no other change. */
  wakeAt: number;
  /** An agent would have been started, but for the cap on cost. */
  isShortOfMoney: boolean;
}

export function plan(situation: Situation): Plan {
  const { now, workers, reviewers, running, maxTasks, escalation } = situation;
  const grants = new Grants(situation);
  const start: PlannedJob[] = [];
  const started = new Set(situation.started);
  const busy = new Set(running.flatMap(tasksOf));
  let wakeAt = NEVER;
  let isShortOfMoney = false;
  const add = (job: PlannedJob): void => {
    start.push(job);
    for (const task of tasksOf(job)) busy.add(task);
  };
  const assign = (job: Omit<AgentJob, 'agent'>, agents: AgentState[], cap?: TaskCap, notBefore = 0): boolean => {
    const jobs = [...running, ...start];
    const due = situation.candidates.filter(({ task, stuck }) => !busy.has(task) && !stuck);
    const load = (name: string): number => jobs.filter((each) => each.kind === job.kind && each.agent === name).length;
    const freeAt = agents.map(({ restsUntil }) => Math.max(restsUntil, notBefore));
    const free = agents.filter(({ name, slots }, index) => (freeAt[index] as number) <= now && load(name) < slots);
    for (const agent of free) {
      const grant = grants.make(job, agent, jobs, shareOf(cap, agent, jobs, due));
      if (!grant) continue;
      add({ ...job, agent: agent.name, ...grant });
      return true;
    }
    // There is no point in waiting for an agent that the rest of the money would not cover.
    const covered = agents.map((agent) => grants.covers(job, agent, jobs));
    if (covered.includes(false)) isShortOfMoney = true;
    wakeAt = Math.min(wakeAt, ...freeAt.filter((time, index) => time > now && covered[index]));
    return false;
  };

  const landable = situation.submitted.filter(({ task, mayLand }) => mayLand && !busy.has(task));
  if (landable.length > 0 && !running.some(({ kind }) => kind === 'land'))
    add({ kind: 'land', tasks: landable.map(({ task }) => task) });

  for (const { task, reviewers: allowed, cap } of situation.submitted) {
    const agents = reviewers.filter(({ name }) => allowed.includes(name));
    if (!busy.has(task)) assign({ kind: 'review', task }, agents, cap);
  }

  for (const candidate of situation.candidates) {
    const { task, heldBy, onlyFor, lastAgent, notBefore, stuck, isPutAside, isLastAttempt, cap } = candidate;
    if (busy.has(task)) continue;
    // One question about a cap serves all the tasks that share it.
    const isBeingAsked = (job: PlannedJob): boolean =>
      job.kind === 'ask' && !!cap && cap.leftUsd <= 0 && cap.family.includes(job.task);
    if ([...running, ...start].some(isBeingAsked)) continue;
    const mayStart = !isPutAside && (started.has(task) || started.size < maxTasks);
    // A handoff to one agent, and an escalation to one that is gone, leave the last attempt to the usual workers.
    const isEscalation =
      isLastAttempt &&
      escalation !== null &&
      escalation.restsUntil < NEVER &&
      (onlyFor ?? escalation.name) === escalation.name;
    const job = { kind: 'work' as const, task, ...(isEscalation && { isEscalation }) };
    const agents = (isEscalation ? [escalation] : workers)
      .filter(({ name }) => (heldBy ?? onlyFor ?? name) === name)
      .sort((one, other) => Number(other.name === lastAgent) - Number(one.name === lastAgent));
    const canGoOn = (agent: AgentState): boolean =>
      agent.restsUntil <= now && grants.covers(job, agent, [...running, ...start]);
    if (stuck && !isPutAside) add({ kind: 'ask', task, question: stuck });
    // A claim that this run cannot use soon would only keep other agents and machines out.
    else if (heldBy && !(mayStart && agents.some(canGoOn))) add({ kind: 'hand-back', task });
    else if (mayStart && assign(job, agents, cap, notBefore)) started.add(task);
  }

  for (const task of situation.finishedGoals ?? []) if (!busy.has(task)) add({ kind: 'finish', task });
  for (const task of situation.spent) if (!busy.has(task)) add({ kind: 'tidy', task });
  return { start, wakeAt, isShortOfMoney };
}

export function tasksOf(job: PlannedJob): string[] {
  return job.kind === 'land' ? job.tasks : [job.task];
}
