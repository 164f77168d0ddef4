// What the server keeps between requests: how the store and its remote stand, and the work that views can share.
import { randomUUID } from 'node:crypto';
import type { HandoffError } from '../errors.js';
import type { Context } from '../ledger/context.js';
import { latestWords } from '../ledger/logs/read.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { homeOf, lastSync } from '../ledger/sync/home.js';
import { MINUTE } from '../limits.js';
import { droppedAsFetched } from '../project/dropped-landings.js';
import { findTarget } from '../project/target.js';
import { follow } from '../reporting/follow.js';
import { readRunStatus } from '../reporting/run-status.js';
import { needsOf } from '../views/needs.js';
import { first } from '../views/overview.js';
import { oneLine } from '../views/text.js';
import { readChangedFiles, type WholeFile } from './data/change.js';
import { RowMaker } from './data/rows.js';
import { TaskIndexer } from './data/task-index.js';
import { listTasks } from './queries/list.js';
import type { IndexedTask, Pulse, Range } from './shapes.js';

/** Views are also refreshed on a timer, since claims expire and times age with no change to the store. */
const REFRESH_MS = MINUTE / 2;
const KEPT_CHANGES = 4;
const FOLLOWED_TASKS = 50;

interface Indexed {
  rows: RowMaker;
  index: IndexedTask[];
}

export class LiveStore {
  readonly context: Context;
  private readonly start = randomUUID();
  private readonly indexer = new TaskIndexer();
  private readonly changes = new Map<string, WholeFile[]>();
  private indexed?: { stamp: string; result: Promise<Indexed> };
  private remoteFailure?: HandoffError;
  private targetFetchedAt = 0;
  private revision = 0;
  /** The tasks that someone holds, whose logs may be growing. */
  private held: { uid: string; name: string }[] = [];

  constructor(context: Context) {
    this.context = context;
  }

  /** Resolves once it has been stopped. */
  async follow(signal: AbortSignal): Promise<void> {
    const onFetch = (failure?: HandoffError): void => {
      this.remoteFailure = failure;
    };
    for await (const { board } of follow(this.context, signal, onFetch)) {
      this.held = first(board.queue('claimed'), FOLLOWED_TASKS);
      this.noteChange();
    }
  }

  noteChange(): void {
    this.revision++;
  }

  async pulse(): Promise<Pulse> {
    const { repository, agent } = this.context;
    const home = homeOf(repository);
    const run = readRunStatus(repository);
    const saying = this.held.flatMap(({ uid, name }) => {
      const words = latestWords(repository, name);
      return words ? [[uid, oneLine(words.line, 200)]] : [];
    });
    // The target's policy says what a submission needs, so a commit there can change a view.
    const target = await findTarget(repository);
    return {
      version: [this.start, this.revision, target?.commit, this.tick()].join(),
      agent,
      remote: home && {
        name: home.remote,
        problem: this.remoteFailure ? oneLine(this.remoteFailure.message, 120) : null,
        lastSync: lastSync(repository)?.toISOString() ?? null,
      },
      run,
      saying: Object.fromEntries(saying),
    };
  }

  /** True at most once between two refreshes, and never while the remote is away, so that no view waits for it in vain. */
  takesTurnToFetch(): boolean {
    if (this.remoteFailure || this.tick() === this.targetFetchedAt) return false;
    this.targetFetchedAt = this.tick();
    return true;
  }

  async rows(): Promise<RowMaker> {
    const { board } = await readSnapshot(this.context, { quiet: true });
    return new RowMaker(
      board,
      this.context.now(),
      needsOf(board, await droppedAsFetched(this.context.repository, board)),
    );
  }

  async index(): Promise<Indexed> {
    const { board } = await readSnapshot(this.context, { quiet: true });
    const { size } = board.store;
    const stamp = [size, board.entryAt(size)?.id, this.tick()].join();
    if (this.indexed?.stamp === stamp) return this.indexed.result;
    const build = async (): Promise<Indexed> => {
      const rows = await this.rows();
      return { rows, index: await this.indexer.indexOf(rows) };
    };
    const result = (this.indexed?.result ?? Promise.resolve()).then(build, build);
    this.indexed = { stamp, result };
    // A failure is not kept, so that a retry tries.
    result.catch(() => {
      if (this.indexed?.result === result) this.indexed.stamp = '';
    });
    return result;
  }

  /** Makes the first index, which reads the whole ledger, and searches it once, before a person has to wait for either. */
  warmUp(): void {
    if (this.indexed) return;
    // A failure is reported by the search that meets it again.
    this.index().then(
      ({ index }) => listTasks(index, { search: 'warm-up' }),
      () => {},
    );
  }

  async changedFiles(range: Range): Promise<WholeFile[]> {
    const key = `${range.from}..${range.to}`;
    const files = this.changes.get(key) ?? (await readChangedFiles(this.context.repository.git, range));
    this.changes.set(key, files);
    for (const old of [...this.changes.keys()].slice(0, -KEPT_CHANGES)) this.changes.delete(old);
    return files;
  }

  private tick(): number {
    return Math.floor(Date.now() / REFRESH_MS);
  }
}
