// Which jobs a run starts next, and with which agents. Like `decide`, of which it is a part, it is a pure function.

/** The time of something that is not due. */
export const NEVER = Number.POSITIVE_INFINITY;

export interface AgentState {
  name: string;
  slots: number;
  /** Zero for an agent that is awake, and NEVER for one that this run can no longer use. */
  restsUntil: number;
}

/** A task that a worker could take, or go on with. */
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
}

export interface Submitted {
  task: string;
  /** The reviewers that may still give the verdict that it lacks. */
  reviewers: string[];
  mayLand: boolean;
}

export type PlannedJob =
  | { kind: 'work' | 'review'; task: string; agent: string }
  | { kind: 'ask'; task: string; question: string }
  | { kind: 'hand-back' | 'tidy'; task: string }
  | { kind: 'land'; tasks: string[] };

export interface Situation {
  now: number;
  /** In order of preference. */
  workers: AgentState[];
  reviewers: AgentState[];
  running: PlannedJob[];
  /** The most urgent first. */
  candidates: Candidate[];
  submitted: Submitted[];
  /** The tasks that have a worktree of ours which they no longer need. */
  spent: string[];
  /** The tasks that this run has worked on, and how many it may. */
  started: ReadonlySet<string>;
  maxTasks: number;
  /** The cap on cost is reached. What is finished still lands. */
  isOverBudget: boolean;
}

export interface Plan {
  start: PlannedJob[];
  /** When something that cannot start now could, with no other change. */
  wakeAt: number;
}

export function plan(situation: Situation): Plan {
  const { now, workers, reviewers, running, maxTasks, isOverBudget } = situation;
  const start: PlannedJob[] = [];
  const started = new Set(situation.started);
  const busy = new Set(running.flatMap(tasksOf));
  let wakeAt = NEVER;
  const add = (job: PlannedJob): void => {
    start.push(job);
    for (const task of tasksOf(job)) busy.add(task);
  };
  const assign = (kind: 'work' | 'review', task: string, agents: AgentState[], notBefore = 0): boolean => {
    const load = (name: string): number =>
      [...running, ...start].filter((job) => job.kind === kind && job.agent === name).length;
    const freeAt = agents.map(({ restsUntil }) => Math.max(restsUntil, notBefore));
    const agent = agents.find(({ name, slots }, index) => (freeAt[index] as number) <= now && load(name) < slots);
    if (agent) add({ kind, task, agent: agent.name });
    else wakeAt = Math.min(wakeAt, ...freeAt.filter((time) => time > now));
    return agent !== undefined;
  };

  const landable = situation.submitted.filter(({ task, mayLand }) => mayLand && !busy.has(task));
  if (landable.length > 0 && !running.some(({ kind }) => kind === 'land'))
    add({ kind: 'land', tasks: landable.map(({ task }) => task) });

  for (const { task, reviewers: allowed } of isOverBudget ? [] : situation.submitted) {
    const agents = reviewers.filter(({ name }) => allowed.includes(name));
    if (!busy.has(task)) assign('review', task, agents);
  }

  for (const { task, heldBy, onlyFor, lastAgent, notBefore, stuck, isPutAside } of situation.candidates) {
    if (busy.has(task)) continue;
    const mayStart = !isOverBudget && !isPutAside && (started.has(task) || started.size < maxTasks);
    const agents = workers
      .filter(({ name }) => (heldBy ?? onlyFor ?? name) === name)
      .sort((one, other) => Number(other.name === lastAgent) - Number(one.name === lastAgent));
    if (stuck && !isPutAside) add({ kind: 'ask', task, question: stuck });
    // A claim that this run cannot use soon would only keep other agents and machines out.
    else if (heldBy && !(mayStart && agents.some(({ restsUntil }) => restsUntil <= now)))
      add({ kind: 'hand-back', task });
    else if (mayStart && assign('work', task, agents, notBefore)) started.add(task);
  }

  for (const task of situation.spent) if (!busy.has(task)) add({ kind: 'tidy', task });
  return { start, wakeAt };
}

export function tasksOf(job: PlannedJob): string[] {
  return job.kind === 'land' ? job.tasks : [job.task];
}
