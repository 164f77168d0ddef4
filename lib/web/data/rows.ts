// A task as a row of a list.

import type { Need, TaskState } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import { Delays } from '../../model/delays.js';
import { progressOf, tasksBelow } from '../../model/goals.js';
import { summarize } from '../../model/indexes.js';
import { waitsForNothing } from '../../model/ready-index.js';
import { isInQueue } from '../../model/stage.js';
import { hasExpired, type TaskSummary } from '../../model/state.js';
import { isOutdated } from '../../model/steering.js';
import { NEEDS, needOf } from '../../views/needs.js';
import { STAGES } from '../../views/overview.js';
import { pullRequestLine } from '../../views/pull-request-text.js';
import { reasonOf } from '../../views/task-view.js';
import { listOf, oneLine, plural, shortId } from '../../views/text.js';
import { waitsOf } from '../../views/waits.js';
import type { Group, Obstacle, Rows, TaskRow, Tone } from '../shapes.js';
import { obstacleOf } from './obstacle.js';

const DETAIL_LENGTH = 300;

const TONES: Record<Group, Tone> = {
  needs: 'attention',
  running: 'active',
  landing: 'queued',
  ready: 'ready',
  later: 'plain',
  blocked: 'bad',
  done: 'good',
  abandoned: 'plain',
};

/** Makes the rows of one board at one time. */
export class RowMaker {
  readonly board: Board;
  private readonly time: string;
  private readonly delays: Delays;
  private readonly needs: Map<string, Need>;

  /** `needs` are those that no task shows by itself, such as a landing that the target has lost. */
  constructor(board: Board, now: Date, needs: Need[] = []) {
    this.board = board;
    this.time = now.toISOString();
    this.delays = new Delays(board, this.time);
    this.needs = new Map(needs.toReversed().map((need) => [need.id, need]));
  }

  needOf(task: TaskSummary): Need | undefined {
    const mayNeed = task.state === 'blocked' || task.state === 'waiting';
    return this.needs.get(task.name) ?? (mayNeed ? needOf(this.board, task) : undefined);
  }

  /** A row without its detail, which costs further reads. */
  brief(task: TaskSummary): TaskRow {
    const { uid, name, title, priority, labels, updatedAt, stage, claim } = task;
    const need = this.needOf(task);
    const goesBack = !need && isInQueue(stage) && isOutdated(this.board, this.board.requireTask(uid));
    const group = need ? 'needs' : goesBack ? 'ready' : this.groupOf(task);
    const isExpired = claim !== null && hasExpired(claim, this.time);
    const isSetback = isExpired || goesBack || need?.why === 'stuck' || need?.why === 'dropped' || stage === 'returned';
    const status = need && need.why !== 'review' ? NEEDS[need.why].label : statusOf(task, group);
    return {
      uid,
      name,
      title,
      group,
      status: isExpired ? 'expired' : goesBack ? 'out of date' : status,
      tone: isSetback ? 'bad' : TONES[group],
      priority,
      labels,
      updatedAt,
      awaitsReview: stage === 'review' && !goesBack,
    };
  }

  full(task: TaskSummary, given?: string): TaskRow {
    const mayLand = task.stage === 'review' || task.stage === 'queued';
    const obstacle = mayLand ? obstacleOf(this.board, this.board.requireTask(task.uid)) : undefined;
    const detail = given ?? this.detailOf(task, obstacle);
    const row = this.brief(task);
    const namesHolder = row.group === 'running' && given === undefined;
    return { ...row, obstacle, namesHolder, ...(detail && { detail: oneLine(detail, DETAIL_LENGTH) }) };
  }

  /** The first `limit` of some tasks, by identity. */
  rowsOf(uids: string[], limit: number): Rows {
    return {
      rows: this.board.tasks(uids.slice(0, limit)).map((task) => this.full(summarize(task))),
      total: uids.length,
    };
  }

  /** Why a task is blocked, was abandoned or was sent back, whole. */
  reasonOf({ uid, stage }: TaskSummary): string | null {
    const task = this.board.requireTask(uid);
    const end = stage === 'returned' ? this.board.entry(task.ownership) : undefined;
    return end?.type === 'yield' || end?.type === 'redirect' ? end.body.reason : reasonOf(this.board, task);
  }

  /** A need in words that stand beside the task's title. A question or a reason is someone's own, and stays as it is. */
  needText({ uid, children }: TaskSummary, { why, detail }: Need): string {
    if (why === 'question' || why === 'blocked' || why === 'pull-request') return detail;
    if (why !== 'proposed') return asSentence(detail);
    const { total } = progressOf(tasksBelow(this.board, { children }));
    if (children.length > 0) return `A plan of ${plural(total, 'task')} awaits your decision`;
    const proposal = this.board.entry(this.board.requireTask(uid).ownership);
    return `Proposed by ${proposal?.author.agent}`;
  }

  private groupOf(task: TaskSummary): Group {
    const { state, stage, uid, isGoal } = task;
    if (isInQueue(stage)) return 'landing';
    if (stage === 'proposed') return 'later';
    if (state === 'open')
      return !isGoal && waitsForNothing(this.board, uid) && !this.delays.on(task) ? 'ready' : 'later';
    return BY_STATE[state];
  }

  private detailOf(task: TaskSummary, obstacle: Obstacle | undefined): string | null | undefined {
    const { state, stage, claim, handoff, landed, pullRequest = null } = task;
    const need = this.needOf(task);
    if (need) return this.needText(task, need).split('\n\n')[0];
    if (obstacle) return asSentence(obstacle.text);
    if (landed) return `On ${landed.target} as ${shortId(landed.commit)}`;
    if (stage === 'pull-request') return pullRequestLine({ pullRequest });
    if (isInQueue(stage) || stage === 'proposed') return undefined;
    if (claim) return `Held by ${claim.holder.agent} on ${this.board.key(claim.holder.key)?.name ?? 'another machine'}`;
    if (stage === 'returned' || state === 'blocked' || state === 'abandoned') return this.reasonOf(task);
    if (state === 'waiting') return [`For ${handoff?.to ?? 'anyone'}`, handoff?.next].filter(Boolean).join(': ');
    const { waitsFor, hold } = waitsOf(this.board, this.delays, task);
    return hold ? `It is ${hold}` : waitsFor.length > 0 ? `Waits for ${listOf(waitsFor, 4)}` : undefined;
  }
}

const BY_STATE: Record<Exclude<TaskState, 'open'>, Group> = {
  claimed: 'running',
  waiting: 'ready',
  blocked: 'blocked',
  done: 'done',
  abandoned: 'abandoned',
};

export function asSentence(text: string): string {
  return text.replace(/^(it|its|a|the) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

function statusOf({ state, stage, isGoal }: TaskSummary, group: Group): string {
  if (stage) return STAGES[stage];
  if (state === 'open') return isGoal ? 'goal' : group === 'ready' ? 'ready' : 'not ready';
  return state === 'waiting' ? 'handed off' : state;
}
