// The agents of a run: which of them rest, and what they have used.

import type { AgentRun } from '../agents/runners/run-agent.js';
import type { Runner, Usage } from '../agents/runners/runner.js';
import { addUsage } from '../agents/runners/transcript.js';
import type { RunAgent } from '../generated/types.js';
import { MINUTE } from '../limits.js';
import { Spending } from './cost/spending.js';
import { type AgentState, NEVER } from './plan.js';
import type { Seat, Settings } from './settings.js';
import { MOST } from './start-limits.js';

/** For an agent that does not say when its limit ends. A refused request costs nothing, so the first rests are short. */
const REST_MS = { first: 10_000, longest: 30 * MINUTE };

export interface Member extends Seat {
  role: RunAgent['role'];
  runner: Runner;
  /** A worker that gets only last attempts. */
  isReserve?: boolean;
}

export class Roster {
  readonly members: Member[];
  readonly spending: Spending;
  private readonly escalatesTo: string | undefined;
  /** By name, since one login serves both roles. */
  private readonly rests = new Map<string, { until: number; inARow: number }>();
  private readonly used = new Map<Member, { runs: number; usage: Usage | null }>();

  private readonly mostRests: number;

  /** A run that waits for more work also waits for its agents, however long they rest. */
  constructor(members: Member[], { wait, maxCostUsd, escalate }: Partial<Settings> = {}) {
    this.spending = new Spending(maxCostUsd);
    this.escalatesTo = escalate?.name;
    this.members = members;
    this.mostRests = wait ? Number.POSITIVE_INFINITY : MOST.rests;
  }

  member(role: Member['role'], name: string): Member {
    return this.members.find((each) => each.role === role && each.name === name) as Member;
  }

  states(role: Member['role']): AgentState[] {
    return this.members
      .filter((member) => member.role === role && !member.isReserve)
      .map((member) => this.stateOf(member));
  }

  get escalation(): AgentState | null {
    return this.escalatesTo === undefined ? null : this.stateOf(this.member('worker', this.escalatesTo));
  }

  private stateOf({ name, role, slots }: Member): AgentState {
    return { name, slots, restsUntil: this.restsUntil(name), expectedUsd: this.spending.expectedOf(role, name) };
  }

  restsUntil(name: string): number {
    return this.rests.get(name)?.until ?? 0;
  }

  /** What the agents have reported, with those that are still at work. Null if none has reported any cost. */
  costUsd(running: { costUsd: number }[]): number | null {
    const costs = [...this.report(), ...running].flatMap(({ costUsd }) => costUsd || []);
    return costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : null;
  }

  /** Returns the end of the rest that this run of the agent begins, if it begins one. */
  record(member: Member, run: Pick<AgentRun, 'outcome' | 'resetsAt' | 'usage'>, now: number): number | undefined {
    const { runs = 0, usage = null } = this.used.get(member) ?? {};
    this.used.set(member, { runs: runs + 1, usage: run.usage ? addUsage(usage, run.usage) : usage });
    const rest = this.rests.get(member.name);
    // Its other slots meet the same limit moments later.
    if (rest && rest.until > now && run.outcome !== 'not-logged-in') return undefined;
    const earlierRests = rest?.inARow ?? 0;
    const lengthMs = Math.min(REST_MS.first * 2 ** earlierRests, REST_MS.longest);
    const reset = run.resetsAt?.getTime() ?? 0;
    const ends: Partial<Record<AgentRun['outcome'], number>> = {
      'usage-limit': reset > now ? reset : now + lengthMs,
      outage: now + lengthMs,
      'not-logged-in': NEVER,
    };
    const end = ends[run.outcome];
    if (end === undefined) {
      this.rests.delete(member.name);
      return undefined;
    }
    const until = earlierRests < this.mostRests ? end : NEVER;
    this.rests.set(member.name, { until, inARow: earlierRests + 1 });
    return until;
  }

  report(): RunAgent[] {
    return this.members.map((member) => {
      const { runs = 0, usage } = this.used.get(member) ?? {};
      const { inputTokens = null, outputTokens = null, costUsd = null } = usage ?? {};
      return { name: member.name, role: member.role, slots: member.slots, runs, inputTokens, outputTokens, costUsd };
    });
  }
}
