// Every write: read a snapshot, decide, build the commit, then publish it with one ref update, here or at the home
// remote. Readers see all of an operation or none. A lost race leaves only unreferenced objects, and we decide again.

import { randomUUID } from 'node:crypto';
import { asHandoffError, refused, unavailable } from '../errors.js';
import type { Author, Receipt } from '../generated/types.js';
import { type RefUpdate, swapRefs } from '../git/refs.js';
import type { Board } from '../model/board.js';
import { LEDGER_REF } from '../model/layout.js';
import type { Entry } from '../model/state.js';
import { digestOf } from '../signing/canonical.js';
import type { SigningKey } from '../signing/keys.js';
import { keyName, trustCommand } from '../views/trust.js';
import { admit, storableStep, substanceOf, type WriteOptions } from './admission.js';
import { Appender } from './appender.js';
import { startUpkeepIfDue } from './auto-maintenance.js';
import { Cache, type Ledger } from './cache/cache.js';
import { compose, type Signer, type Step } from './compose.js';
import { type Context, callerOf, ensureCloneId, requireKey } from './context.js';
import { updateGuardMarks } from './guard-marks.js';
import { writeAtHome } from './home-write.js';
import { withLock } from './lock.js';
import { guardSteps } from './proposing.js';
import { PendingWrite } from './rounds/pending-write.js';
import { readSnapshot, type Snapshot, writeStopper } from './snapshot.js';
import { swapAlongside } from './sync/alongside.js';
import { LOCAL_TYPES } from './sync/backlog.js';
import { type Home, homeOf, requireHome } from './sync/home.js';
import { integrate } from './sync/integrate.js';
import { assertNameIsSettled } from './sync/name-clash.js';

/** What a decision may look at. */
export interface DecisionInput {
  board: Board;
  snapshot: Snapshot;
  caller: Author;
  time: string;
  operation: string;
}

export interface Write<Prepared> {
  verb: string;
  /** The request as it was given. With the verb, it is what an operation id stands for. */
  request: WriteOptions;
  /** A change of ownership or of trust, which the home remote decides. */
  ownership?: boolean;
  /** Only `trust void` and `trust revoke` may follow an invalid commit. */
  repairs?: boolean;
  /** A branch that moves in the same step as the ledger: here, or at the home remote for a change of ownership. */
  alongside?: RefUpdate;
  /** Slow work or an outside effect. It runs once, after the operation id was looked up, and outside the local lock. */
  prepare?: (input: DecisionInput) => Promise<Prepared>;
  /** In place of `prepare`, for work that needs no board. The write can then share a trip to the remote. */
  prepareEarly?: () => Promise<Prepared>;
  /** Runs afresh after each lost race, since whoever won may have taken this very task. */
  decide: (input: DecisionInput, prepared: Prepared) => Step[] | Promise<Step[]>;
}

export interface Written {
  /** The board after the operation. */
  board: Board;
  entries: Entry[];
  receipt: Receipt;
}

const MAX_LOCAL_ATTEMPTS = 100;

export async function transact<Prepared = undefined>(context: Context, write: Write<Prepared>): Promise<Written> {
  const id = write.request.operation ?? randomUUID();
  try {
    return await new Transaction(context, write, id).run();
  } catch (error) {
    const failure = asHandoffError(error);
    if (failure?.kind === 'unavailable') failure.data.operation ??= id;
    throw failure ?? error;
  }
}

class Transaction<Prepared> {
  private readonly context: Context;
  private readonly write: Write<Prepared>;
  private readonly operation: Signer['operation'];
  private prepared: { value: Prepared } | undefined;
  private key: SigningKey | undefined;

  constructor(context: Context, write: Write<Prepared>, id: string) {
    this.context = context;
    this.write = write;
    this.operation = { id, digest: digestOf({ verb: write.verb, request: substanceOf(write.request) }) };
  }

  async run(): Promise<Written> {
    const { context, write } = this;
    const home = write.ownership && !write.request.offline ? homeOf(context.repository) : null;
    const looksFirst = write.request.operation !== undefined || (write.prepare !== undefined && !home);
    // What was fetched earlier may look wrong in ways that the coming fetch will clear up.
    const first = looksFirst ? await readSnapshot(context, { quiet: home !== null, partial: true }) : undefined;
    const earlier = first && this.lookUp(first);
    if (earlier) {
      // The first run may have been cut short between the ledger and its reports.
      if (home && !earlier.receipt.provisional) await this.at(home).shareAttachments(first, { stale: true });
      return earlier;
    }
    await admit(context, write.request);
    if (write.prepareEarly) this.prepared = { value: await write.prepareEarly() };
    if (home) return writeAtHome(this.at(home)).finally(() => context.onWrite?.(false));
    if (first) await this.prepare(first);
    for (let attempt = 0; attempt < MAX_LOCAL_ATTEMPTS; attempt++) {
      const written = await withLock(context.repository, 'local', () => this.tryLocally());
      if (!written) continue;
      context.onWrite?.(written.board.store.reports !== null);
      return written;
    }
    throw unavailable('contended', 'other writers keep changing the ledger', { hint: 'run the command again' });
  }

  private at(home: Home): PendingWrite<Written> {
    const { verb, alongside, prepare } = this.write;
    return new PendingWrite(this.context, home, {
      verb,
      alongside,
      operation: this.operation.id,
      isSlow: prepare !== undefined,
      lookUp: (snapshot, wasPushed) => this.lookUp(snapshot, wasPushed),
      build: (snapshot, base) => this.build(snapshot, base),
      written: (snapshot, entries) => this.written(snapshot, entries, false),
    });
  }

  private async tryLocally(): Promise<Written | undefined> {
    const { repository } = this.context;
    const snapshot = await integrate(this.context);
    const earlier = this.lookUp(snapshot);
    if (earlier) return earlier;
    const { ledger, entries } = await this.build(snapshot, snapshot.local);
    // Cached first, so that no reader has to catch up. A board for a commit that lost its race is never asked for.
    new Cache(repository).save(ledger, [snapshot.local.tip, snapshot.verified?.tip ?? null]);
    const update = { ref: LEDGER_REF, from: snapshot.local.tip, to: ledger.tip };
    const { alongside } = this.write;
    if (!(await (alongside ? swapAlongside(repository.git, update, alongside) : swapRefs(repository.git, update))))
      return undefined;
    return this.written({ ...snapshot, board: ledger.board }, entries, false);
  }

  private lookUp(snapshot: Snapshot, wasPushed = false): Written | undefined {
    const { id, digest } = this.operation;
    if (this.write.request.operation === undefined && !wasPushed) return undefined;
    const entries = snapshot.board.operation(callerOf(this.context), id);
    const [first] = entries;
    if (!first) return undefined;
    const data = { operation: id, sequence: first.sequence };
    const hint = 'use a new operation id';
    if (first.operation.digest !== digest) {
      throw refused('operation-reused', `operation '${id}' was already used for a different request`, { data, hint });
    }
    if (first.setAside)
      throw refused('operation-set-aside', `operation '${id}' was set aside: ${first.setAside}`, { data, hint });
    return this.written(snapshot, entries, !wasPushed);
  }

  private async prepare(snapshot: Snapshot): Promise<Prepared> {
    this.prepared ??= { value: (await this.write.prepare?.(this.input(snapshot, snapshot.board))) as Prepared };
    return this.prepared.value;
  }

  private async build(snapshot: Snapshot, base: Ledger): Promise<{ ledger: Ledger; entries: Entry[] }> {
    const prepared = await this.prepare(snapshot);
    const input = this.input(snapshot, base.board);
    const decided = guardSteps(this.context, input, await this.write.decide(input, prepared));
    const steps = decided.map((step) => storableStep(this.context, step, this.write.request));
    const key = this.key as SigningKey;
    const envelopes = compose(base.board, steps, {
      key,
      author: input.caller,
      time: input.time,
      operation: this.operation,
    });
    const appender = new Appender(this.context, key, base);
    const entries = await appender.append({ envelopes, setAside: false });
    if (!this.write.ownership && changesOwnership(entries))
      throw new Error(`'${this.write.verb}' must ask the home remote`);
    return { ledger: await appender.finish(), entries };
  }

  /** Also checks that this machine may write to this store at all. */
  private input(snapshot: Snapshot, board: Board): DecisionInput {
    const { context, write } = this;
    const stopper = writeStopper(snapshot.board);
    if (stopper && !(write.repairs && (stopper.code === 'invalid-commit' || stopper.data.voidable))) throw stopper;
    if (write.ownership && !write.request.offline && board.store.reports) requireHome(context.repository);
    this.key ??= requireKey(context);
    assertTrusted(context, board, this.key);
    const { task } = write.request as { task?: unknown };
    if (typeof task === 'string') assertNameIsSettled(snapshot, task);
    ensureCloneId(context.repository, board);
    return {
      board,
      snapshot,
      caller: callerOf(context, this.key),
      time: context.now().toISOString(),
      operation: this.operation.id,
    };
  }

  private written(snapshot: Snapshot, entries: Entry[], replayed: boolean): Written {
    if (this.write.ownership && !replayed) updateGuardMarks(this.context.repository, snapshot.board, entries);
    const receipt = receiptOf(snapshot, entries, replayed);
    if (!replayed) startUpkeepIfDue(this.context, snapshot.board, (entries[0] as Entry).author.key);
    if (receipt.provisional)
      this.context.warn(
        "this change is provisional: if another clone gets to the home remote first, 'git handoff sync' will set it aside",
      );
    return { board: snapshot.board, entries, receipt };
  }
}

export function receiptOf({ board, verified, incoming, home }: Snapshot, entries: Entry[], replayed: boolean): Receipt {
  const { id, operation, sequence } = entries[0] as Entry;
  const confirmed = (incoming?.kind === 'news' ? incoming.remote : verified)?.board.entry(id) !== undefined;
  const provisional = (board.store.reports !== null || home !== null) && changesOwnership(entries) && !confirmed;
  return { operation: operation.id, sequence, envelopes: entries.map((entry) => entry.id), replayed, provisional };
}

function changesOwnership(entries: Entry[]): boolean {
  return entries.some(({ type }) => !LOCAL_TYPES.has(type));
}

/** What this machine's key is called unless the user says otherwise. */
export function userName({ repository, agent }: Context): string {
  return repository.config.get('user.name')?.trim() || agent;
}

export function assertTrusted(
  context: Context,
  board: Board,
  { publicKey }: SigningKey,
  afterwards = "run 'git handoff sync' here",
): void {
  const known = board.key(publicKey.fingerprint);
  if (known && !known.revoked) return;
  const name = userName(context);
  throw refused(
    known ? 'key-revoked' : 'untrusted-key',
    `this machine's key, ${publicKey.fingerprint}, ${known ? 'was revoked' : 'may read this store but not write to it'}`,
    {
      data: { fingerprint: publicKey.fingerprint },
      hint: `ask an admin to run: ${trustCommand(publicKey.line, keyName(board, publicKey.fingerprint, name))}\nthen ${afterwards}`,
    },
  );
}
