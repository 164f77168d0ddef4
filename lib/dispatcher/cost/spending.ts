// What a run has spent, what its agents are expected to spend, and how much of `--max-cost` is free.
import type { UsageAnnotation } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import { roundCost } from '../../model/cost.js';
import { usageSince } from '../../model/usage.js';
import { first } from '../../views/overview.js';
import { expectedCost } from './budget.js';

/** So many of the ledger's latest starts are read, to learn what each agent costs. */
const RECALLED = 500;

/** A job, as far as it concerns money. */
export interface Spender {
  planned: { kind: string; grantUsd?: number };
  /** What its agent has reported so far. */
  costUsd: number;
  hasEndedAgent?: boolean;
}

type Start = Pick<UsageAnnotation, 'agent' | 'role' | 'ending' | 'costUsd'>;

export class Spending {
  private readonly capUsd: number;
  /** By role and agent, oldest first. */
  private readonly starts = new Map<string, Start[]>();
  private endedUsd = 0;

  constructor(capUsd = Number.POSITIVE_INFINITY) {
    this.capUsd = capUsd;
  }

  /** Learns from earlier runs, on any machine. What they spent does not count towards this run's cap. */
  recall(board: Board): void {
    for (const { annotations } of first(usageSince(board), RECALLED).reverse()) this.learn(annotations.usage);
  }

  /** Counts a start that has ended. Some agents report only when they finish, so one that was killed counts as expected. */
  add(start: Start): void {
    const wasKilled = start.ending === 'killed' || start.ending === 'stopped';
    this.endedUsd += start.costUsd ?? (wasKilled ? (this.expectedOf(start.role, start.agent) ?? 0) : 0);
    this.learn(start);
  }

  expectedOf(role: Start['role'], agent: string): number | null {
    return expectedCost(this.starts.get(`${role} ${agent}`) ?? []);
  }

  isOverCap(jobs: Spender[]): boolean {
    return roundCost(jobs.reduce((sum, { costUsd }) => sum + costUsd, this.endedUsd)) > this.capUsd;
  }

  /** The cap, less what has been spent and what the agents at work may still spend. */
  freeUsd(jobs: Spender[]): number {
    const held = jobs.map(({ planned, costUsd, hasEndedAgent }) =>
      hasEndedAgent ? 0 : Math.max(costUsd, planned.grantUsd ?? 0),
    );
    return roundCost(held.reduce((left, each) => left - each, this.capUsd - this.endedUsd));
  }

  private learn(start: Start): void {
    const key = `${start.role} ${start.agent}`;
    this.starts.set(key, [...(this.starts.get(key) ?? []).slice(-RECALLED), start]);
  }
}
