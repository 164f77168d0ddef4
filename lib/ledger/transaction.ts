// Every write: read a snapshot, decide, build the commit, then publish it with one ref update, here or at the home
// remote. Readers see all of a command or none. A lost race leaves only unreferenced objects, and we decide again.

import { randomUUID } from 'node:crypto';
import { asHandoffError, refused, unavailable } from '../errors.js';
import type { Author, PushEffect, Receipt } from '../generated/types.js';
import type { RefUpdate } from '../git/refs.js';
import { swapRefs } from '../git/refs.js';
import type { Board } from '../model/board.js';
import { shellLine } from '../model/command-line.js';
import { LEDGER_REF } from '../model/layout.js';
import type { Entry } from '../model/state.js';
import { digestOf } from '../signing/canonical.js';
import type { SigningKey } from '../signing/keys.js';
import { keyName, trustCommand } from '../views/trust.js';
import { admit, substanceOf, type WriteOptions, withoutLocalPaths } from './admission.js';
import { afterwards } from './aftermath.js';
import { Appender } from './appender.js';
import { Cache, type Ledger } from './cache/cache.js';
import { compose, type Signer, type Step } from './compose.js';
import { type Context, callerOf, ensureCloneId, requireKey } from './context.js';
import { updateGuardMarks } from './guard-marks.js';
import { dropIntent, saveIntent, settleIntent } from './intents.js';
import { withLock } from './lock.js';
import { holdBackReports } from './reports/replicate.js';
import { readSnapshot, remoteTrouble, type Snapshot, writeStopper } from './snapshot.js';
import { swapAlongside } from './sync/alongside.js';
import { ATTACHMENTS_MS, type AttachmentOptions, bringsAttachments, tryAttachments } from './sync/attachments.js';
import { confirmPush, pull, pushLedger, pushWork, untilWon } from './sync/exchange.js';
import { type Home, homeOf, requireHome } from './sync/home.js';
import { integrate } from './sync/integrate.js';

/** What a decision may look at. */
export interface Scene {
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
  prepare?: (scene: Scene) => Promise<Prepared>;
  /** Runs afresh after each lost race, since whoever won may have taken this very task. */
  decide: (scene: Scene, prepared: Prepared) => Step[] | Promise<Step[]>;
}

export interface Written {
  /** The board after the command. */
  board: Board;
  entries: Entry[];
  receipt: Receipt;
}

const MAX_LOCAL_ATTEMPTS = 100;
/** These hold in any order, so they need no remote, and travel with the next push. */
const LOCAL_TYPES = new Set<string>(['init', 'add', 'edit', 'note', 'capture', 'scan', 'relay', 'stage']);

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
  /** git may send a push twice, so one that seems to have lost its race can have lost it to itself. */
  private pushed = false;
  /** The store as of the latest fetch, with this command once the remote has accepted it. */
  private latest: Snapshot | undefined;
  private lacksAttachments = false;
  private attachmentsMs = ATTACHMENTS_MS;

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
      if (home && !earlier.receipt.provisional) await this.shareAttachments(home, first, { stale: true });
      return earlier;
    }
    await admit(context, write.request);
    if (home) {
      const written = await withLock(context.repository, 'remote', () => untilWon(home, () => this.tryAtHome(home)));
      if (!context.sharesLater)
        await this.shareAttachments(home, this.latest as Snapshot, { fetch: this.lacksAttachments });
      return written;
    }
    if (first) await this.prepare(first);
    for (let attempt = 0; attempt < MAX_LOCAL_ATTEMPTS; attempt++) {
      const written = await withLock(context.repository, 'local', () => this.tryLocally());
      if (written) return written;
    }
    throw unavailable('contended', 'other writers keep changing the ledger', { hint: 'run the command again' });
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

  /** The push is unforced and built on the fetched tip, so of all who decided on that tip, one wins. */
  private async tryAtHome(home: Home): Promise<Written | undefined> {
    const { context, write } = this;
    const snapshot = await pull(context, home, { scope: 'ledger' });
    this.latest = snapshot;
    this.lacksAttachments ||= bringsAttachments(snapshot);
    const earlier = this.lookUp(snapshot);
    if (earlier) return earlier;
    const trouble = remoteTrouble(snapshot);
    if (trouble) throw trouble;
    const { ledger, entries } = await this.build(snapshot, snapshot.incoming?.remote ?? snapshot.local);
    await this.sendAhead(home, snapshot, ledger, entries);

    const { author, time } = entries[0] as Entry;
    const base = snapshot.refs.get(home.fetchedRef('ledger')) ?? null;
    const effect = {
      kind: 'push',
      base,
      commit: ledger.tip,
      envelopes: entries.map(({ id }) => id),
    } satisfies PushEffect;
    const { id } = this.operation;
    const intent = saveIntent(context.repository, {
      operation: id,
      key: author.key,
      agent: author.agent,
      verb: write.verb,
      time,
      effect,
    });
    this.pushed = true;
    const { status, detail, failure } = await pushLedger(context, snapshot, home, ledger, {
      alongside: write.alongside,
    });
    if (status === 'unknown') {
      throw unavailable(
        'outcome-unknown',
        `'${home.remote}' did not answer the push, so '${write.verb}' may or may not have happened: ${detail}`,
        {
          hint: `run: git handoff reconcile ${shellLine([id])}`,
        },
      );
    }
    if (status === 'declined') {
      settleIntent(context.repository, intent, 'did-not-happen');
      throw failure ?? home.declined(home.remoteRef('ledger'), detail);
    }
    if (status === 'outrun') {
      dropIntent(context.repository, intent);
      return undefined;
    }
    const accepted = { happened: `'${home.remote}' accepted '${write.verb}'`, finish: "run 'git handoff sync'" };
    return afterwards(accepted, async () => {
      const confirmed = await confirmPush(context, snapshot, home, ledger);
      dropIntent(context.repository, intent);
      this.latest = { ...snapshot, board: ledger.board };
      return this.written({ ...confirmed, verified: ledger }, entries, false);
    });
  }

  /** What cannot wait until the remote has accepted `entries`. No report can make this fail. */
  private async sendAhead(home: Home, snapshot: Snapshot, { board }: Ledger, entries: Entry[]): Promise<void> {
    const has = (...types: string[]): boolean => entries.some(({ type }) => types.includes(type));
    if (has('redact', 'share')) await holdBackReports(this.context, snapshot, home, board);
    await pushWork(this.context, home, entries);
    // A waiting receiver checks a handoff's reports as soon as it sees the handoff, and would take it for degraded.
    const isForQueue = entries.some(({ annotations }) => annotations?.submission || annotations?.queued);
    if (has('yield', 'recover', 'offer') && !isForQueue)
      await this.shareAttachments(home, snapshot, { isInTurn: true });
  }

  /** Only warns if it fails. All the calls of one command share one allowance of time. */
  private async shareAttachments(home: Home, snapshot: Snapshot, options: AttachmentOptions): Promise<void> {
    if (this.attachmentsMs <= 0) return;
    const bounded = home.within(this.context.repository, this.attachmentsMs);
    await tryAttachments(this.context, bounded, snapshot, options);
    this.attachmentsMs = bounded.isLate ? 0 : bounded.timeoutMs;
  }

  private lookUp(snapshot: Snapshot): Written | undefined {
    const { id, digest } = this.operation;
    if (this.write.request.operation === undefined && !this.pushed) return undefined;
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
    return this.written(snapshot, entries, !this.pushed);
  }

  private async prepare(snapshot: Snapshot): Promise<Prepared> {
    this.prepared ??= { value: (await this.write.prepare?.(this.scene(snapshot, snapshot.board))) as Prepared };
    return this.prepared.value;
  }

  private async build(snapshot: Snapshot, base: Ledger): Promise<{ ledger: Ledger; entries: Entry[] }> {
    const prepared = await this.prepare(snapshot);
    const scene = this.scene(snapshot, base.board);
    const steps = (await this.write.decide(scene, prepared)).map((step) => withoutLocalPaths(this.context, step));
    const key = this.key as SigningKey;
    const envelopes = compose(base.board, steps, {
      key,
      author: scene.caller,
      time: scene.time,
      operation: this.operation,
    });
    const appender = new Appender(this.context, key, base);
    const entries = await appender.append({ envelopes, setAside: false });
    if (!this.write.ownership && changesOwnership(entries))
      throw new Error(`'${this.write.verb}' must ask the home remote`);
    return { ledger: await appender.finish(), entries };
  }

  /** Also checks that this machine may write to this store at all. */
  private scene(snapshot: Snapshot, board: Board): Scene {
    const { context, write } = this;
    const stopper = writeStopper(snapshot.board);
    if (stopper && !(write.repairs && (stopper.code === 'invalid-commit' || stopper.data.voidable))) throw stopper;
    if (write.ownership && !write.request.offline && board.store.reports) requireHome(context.repository);
    this.key ??= requireKey(context);
    assertTrusted(context, board, this.key);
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
