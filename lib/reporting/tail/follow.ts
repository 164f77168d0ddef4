// Follows a task through its turns, attempts, reviews and checks, until it rests.
import { setTimeout as sleep } from 'node:timers/promises';
import { findTask } from '../../actions/find-task.js';
import type { Context } from '../../ledger/context.js';
import { LOG_START, type LogPosition, lastLinesOf, readLogFrom } from '../../ledger/logs/read.js';
import type { Snapshot } from '../../ledger/snapshot.js';
import type { Board } from '../../model/board.js';
import { stageOf } from '../../model/stage.js';
import type { Task } from '../../model/state.js';
import { elsewhereText, logBody, logEnding, logHeading, restText } from '../../views/tail-text.js';
import { follow } from '../follow.js';
import { readRunStatus } from '../run-status.js';
import { type FoundLog, findLogs, latestAttempt, withTexts } from './logs.js';
import { isAtRest } from './rest.js';
import { lineLimit, snapshotFor, type TailRequest } from './tail.js';
import { whereaboutsOf } from './whereabouts.js';

export interface TailStreams {
  signal: AbortSignal;
  /** Whole lines, without the last newline. */
  onText(text: string): void;
}

const GLANCE_MS = 200;

export async function followTail(context: Context, request: TailRequest, streams: TailStreams): Promise<void> {
  let snapshot = await snapshotFor(context, request);
  const { uid } = findTask(snapshot.board, request.task);
  const printer = new Printer(context, request, streams.onText);
  const ended = new AbortController();
  const signal = AbortSignal.any([streams.signal, ended.signal]);
  const keepReading = async (): Promise<void> => {
    for await (const next of follow(context, signal)) snapshot = next;
  };
  const reading = keepReading().finally(() => ended.abort());
  // Its failure ends the loop, and is thrown below.
  reading.catch(() => {});
  try {
    while (!signal.aborted) {
      const seen = snapshot;
      const task = seen.board.requireTask(uid);
      const logs = findLogs(context, seen, task);
      await printer.printNews(seen, task, logs);
      if (restsNow(context, seen.board, task, logs)) return streams.onText(restText(task));
      await sleep(GLANCE_MS, undefined, { signal }).catch(() => {});
    }
  } finally {
    ended.abort();
    await reading;
  }
}

function restsNow(context: Context, board: Board, task: Task, logs: FoundLog[]): boolean {
  const history = board.effectiveHistory(task.uid);
  const dispatch = history.findLast(({ annotations }) => annotations?.dispatched);
  const stage = stageOf(task);
  const now = context.now().getTime();
  const times = [history.at(-1)?.time, ...logs.map(({ endedAt }) => endedAt)].map(
    (time) => Date.parse(time ?? '') || 0,
  );
  const isRunHere = readRunStatus(context.repository) !== null;
  const wasRunElsewhere = whereaboutsOf(context, board, task) !== null;
  const isLiveClaim = Date.parse(task.claim?.expiresAt ?? '') > now;
  const isHeldByRun = task.claim?.id === dispatch?.id && (isRunHere || wasRunElsewhere);
  return isAtRest({
    state: task.state,
    stage,
    hasOpenLog: logs.some(({ isRunning }) => isRunning),
    isHeldUnattended: isLiveClaim && (isHeldByRun || stage === 'landing'),
    expectsReviewer: dispatch?.annotations?.dispatched?.review === true && !task.submission?.gate.person,
    isRunHere,
    wasRunElsewhere,
    quietMs: Math.abs(now - Math.max(...times)),
  });
}

class Printer {
  private readonly context: Context;
  private readonly request: TailRequest;
  private readonly print: TailStreams['onText'];
  /** By id, how far each log has been printed. */
  private readonly progress = new Map<string, LogPosition | 'done'>();
  /** The log that the last lines belong to. */
  private current: string | undefined;
  private toldElsewhere: string | undefined;
  private isFirstLook = true;

  constructor(context: Context, request: TailRequest, print: TailStreams['onText']) {
    this.context = context;
    this.request = request;
    this.print = print;
  }

  async printNews(snapshot: Snapshot, task: Task, logs: FoundLog[]): Promise<void> {
    const linesOf = this.isFirstLook ? lineLimit(this.request) : (): number => Number.POSITIVE_INFINITY;
    if (this.isFirstLook && !this.request.all)
      for (const { id } of logs.slice(0, logs.length - latestAttempt(logs).length)) this.progress.set(id, 'done');
    this.isFirstLook = false;
    for (const log of logs) {
      const from = this.progress.get(log.id);
      if (from === 'done') continue;
      const text = log.report
        ? (await withTexts(this.context, snapshot, task, [log], linesOf))[0]?.text
        : this.readOn(task, log, from, linesOf(log));
      if (!text && from && log.isRunning) continue;
      if (this.current !== log.id) this.print(`${this.current ? '\n' : ''}${logHeading(log)}`);
      this.current = log.id;
      if (text) this.print(logBody(text));
      if (log.isRunning) continue;
      this.print(logEnding(log));
      this.progress.set(log.id, 'done');
    }
    const elsewhere = whereaboutsOf(this.context, snapshot.board, task);
    if (elsewhere?.isHeld && elsewhere.since !== this.toldElsewhere) this.print(elsewhereText(task.name, elsewhere));
    this.toldElsewhere = elsewhere?.since;
  }

  private readOn(task: Task, { id }: FoundLog, from: LogPosition | undefined, lines: number): string {
    const { text, position } = readLogFrom(this.context.repository, task.name, id, from ?? LOG_START);
    this.progress.set(id, position);
    return lastLinesOf(text, lines);
  }
}
