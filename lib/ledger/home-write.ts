// A write that the home remote decides. The push is unforced and built on the fetched tip, so of all who decided on that
// tip, one wins. The processes of one clone share their trips: see sync/group.ts.
import { unavailable } from '../errors.js';
import type { PushEffect } from '../generated/types.js';
import type { RefUpdate } from '../git/refs.js';
import { shellLine } from '../model/command-line.js';
import { type Entry, taskOf } from '../model/state.js';
import { afterwards } from './aftermath.js';
import { Cache, type Ledger } from './cache/cache.js';
import type { Context } from './context.js';
import { dropIntent, saveIntent, settleIntent } from './intents.js';
import { readLedger } from './read.js';
import { holdBackReports } from './reports/replicate.js';
import { readSnapshot, remoteTrouble, type Snapshot } from './snapshot.js';
import type { BranchOutcome } from './sync/alongside.js';
import { ATTACHMENTS_MS, type AttachmentOptions, bringsAttachments, tryAttachments } from './sync/attachments.js';
import { bearingOn, fetchAndAppend, hasBacklog } from './sync/backlog.js';
import { operationsMissingFrom } from './sync/compare.js';
import { confirmPush, pull, pushLedger, pushWork, untilWon } from './sync/exchange.js';
import { gather, type RoundEnd, Ticket, type Turn } from './sync/group.js';
import type { Home } from './sync/home.js';

export interface Built {
  ledger: Ledger;
  entries: Entry[];
}

/** What this needs of the transaction that it serves. */
export interface Decision<Written> {
  verb: string;
  operation: string;
  alongside: RefUpdate | undefined;
  /** Whether it has slow work to do before it can decide, which others must not wait for. */
  isSlow: boolean;
  /** git may send a push twice, so with `wasPushed`, one that seems to have lost its race can have lost it to itself. */
  lookUp(snapshot: Snapshot, wasPushed: boolean): Written | undefined;
  build(snapshot: Snapshot, base: Ledger): Promise<Built>;
  written(snapshot: Snapshot, entries: Entry[]): Written;
}

/** A process's part in a round: its commit, or else the answer that stands if the round does. */
type Share<Written> = { built: Built; intent: ReturnType<typeof saveIntent> } | { answer(): Written | undefined };

const NEXT_ROUND = { answer: (): undefined => undefined };
const ROUND_OVER = Symbol('another process has led the round');

export class HomeWrite<Written> {
  private readonly context: Context;
  private readonly home: Home;
  private readonly decision: Decision<Written>;
  private wasPushed = false;
  private mustLead: boolean;
  /** The host has refused a push that carried others' commits too, which may have been the cause. */
  private mustPushAlone = false;
  /** After a lost race with a long backlog: the tasks that the decision is about. */
  private narrowTo: Set<string | null> | undefined;
  /** The store as of the latest fetch, with this operation once the remote has accepted it. */
  private latest: Snapshot | undefined;
  private lacksAttachments = false;
  private attachmentsMs = ATTACHMENTS_MS;

  constructor(context: Context, home: Home, decision: Decision<Written>) {
    this.context = context;
    this.home = home;
    this.decision = decision;
    this.mustLead = decision.isSlow || decision.alongside !== undefined;
  }

  async run(): Promise<Written> {
    let written: Written | undefined;
    while (written === undefined) written = await this.leadOrFollow();
    if (!this.context.sharesLater)
      await this.shareAttachments(this.latest as Snapshot, { fetch: this.lacksAttachments });
    return written;
  }

  /** Only warns if it fails. All the calls of one command share one allowance of time. */
  async shareAttachments(snapshot: Snapshot, options: AttachmentOptions): Promise<void> {
    if (this.attachmentsMs <= 0) return;
    const bounded = this.home.within(this.context.repository, this.attachmentsMs);
    await tryAttachments(this.context, bounded, snapshot, options);
    this.attachmentsMs = bounded.isLate ? 0 : bounded.timeoutMs;
  }

  /** Undefined after a round that gave this process no answer. */
  private async leadOrFollow(): Promise<Written | undefined> {
    const { repository } = this.context;
    let ticket: Ticket | undefined;
    let share: Share<Written> | undefined;
    const follow = async (): Promise<void> => {
      ticket ??= this.mustLead ? undefined : Ticket.take(repository);
      if (ticket?.hear('end')) throw ROUND_OVER;
      const turn = !share && ticket?.hear('turn');
      if (turn) share = await this.takeTurn(ticket as Ticket, turn);
    };
    const lead = (): Promise<Written | undefined> => {
      if (share) throw ROUND_OVER;
      ticket?.discard();
      return untilWon(this.home, () => this.lead());
    };
    try {
      return await this.home.inTurn(repository, lead, follow);
    } catch (error) {
      if (error !== ROUND_OVER && !share) throw error;
      // A leader that has gone without a word may have pushed.
      const end = ticket?.hear('end') ?? { status: 'unknown', detail: 'the process that made the push has ended' };
      this.mustLead ||= end.status === 'declined' || end.status === 'unsent';
      return share && (await this.conclude(share, end.status === 'declined' ? { ...end, status: 'unsent' } : end));
    } finally {
      ticket?.discard();
    }
  }

  private async takeTurn(ticket: Ticket, { base, tip }: Turn): Promise<Share<Written>> {
    const share = await this.shareOf(async () => {
      const snapshot = await readSnapshot(this.context, { home: this.home, quiet: true });
      this.latest = snapshot;
      const keep = [snapshot.local.tip, snapshot.verified?.tip ?? null];
      const earlier = this.decision.lookUp(snapshot, this.wasPushed);
      if (earlier) return { answer: () => earlier };
      const start = await readLedger(this.context, tip, { keep });
      // What this clone has written since the round began, such as a capture before `done`, must count in the decision.
      if (operationsMissingFrom(start.board, snapshot.local.board).length > 0) return NEXT_ROUND;
      const built = await this.decision.build(snapshot, start);
      this.mustLead = sendsAhead(built.entries);
      if (this.mustLead) return NEXT_ROUND;
      new Cache(this.context.repository).save(built.ledger, keep);
      return { built, intent: this.intend(built, base) };
    });
    ticket.say('built', { tip: 'built' in share ? share.built.ledger.tip : null });
    return share;
  }

  /** One round. Undefined after a lost race. */
  private async lead(): Promise<Written | undefined> {
    const { context, home, decision, narrowTo } = this;
    const narrow =
      narrowTo && (await fetchAndAppend(context, home, (unpushed, board) => bearingOn(narrowTo, unpushed, board)));
    const snapshot = narrow?.snapshot ?? (await this.pull());
    this.latest = snapshot;
    const remote = snapshot.incoming?.kind === 'news' ? snapshot.incoming.remote : undefined;
    const earlier = decision.lookUp(narrow && remote ? { ...snapshot, board: remote.board } : snapshot, this.wasPushed);
    if (earlier) return earlier;
    const trouble = remoteTrouble(snapshot);
    if (trouble) throw trouble;
    const start = narrow?.ledger ?? snapshot.incoming?.remote ?? snapshot.local;
    this.narrowTo = undefined;
    // Without the rest of the backlog, only the decision that it was narrowed to can be trusted.
    const built = await decision
      .build(snapshot, start)
      .catch((error: unknown) => (narrow ? undefined : Promise.reject(error)));
    if (!built || (narrow && !built.entries.every((entry) => entry.type === 'add' || narrowTo.has(taskOf(entry)))))
      return undefined;
    await this.sendAhead(snapshot, built);

    const base = snapshot.refs.get(home.fetchedRef('ledger')) ?? null;
    const share = { built, intent: this.intend(built, base) };
    const { outcome, pushed } = await this.push(
      snapshot,
      built.ledger,
      narrow || decision.alongside || this.mustPushAlone ? undefined : { base },
    );
    if (outcome.status === 'declined' && pushed !== built.ledger) {
      this.mustLead = this.mustPushAlone = true;
      return this.conclude(share, { ...outcome, status: 'unsent' });
    }
    if (outcome.status === 'outrun' && (narrow || hasBacklog(snapshot)))
      this.narrowTo = new Set(built.entries.flatMap((entry) => [taskOf(entry), ...linksOf(entry)]));
    return this.conclude(share, outcome, () => confirmPush(context, snapshot, home, pushed));
  }

  private async pull(): Promise<Snapshot> {
    const snapshot = await pull(this.context, this.home, { scope: 'ledger' });
    this.lacksAttachments ||= bringsAttachments(snapshot);
    return snapshot;
  }

  /** With `round`, the commits of the processes that wait go along. */
  private async push(
    snapshot: Snapshot,
    own: Ledger,
    round?: Omit<Turn, 'tip'>,
  ): Promise<{ outcome: BranchOutcome; pushed: Ledger }> {
    const { context, home, decision } = this;
    const { repository } = context;
    const keep = [snapshot.local.tip, snapshot.verified?.tip ?? null, own.tip];
    const isGroup = round !== undefined && Ticket.waiting(repository).length > 0;
    if (isGroup) new Cache(repository).save(own, keep);
    const group = isGroup ? await gather(repository, { ...round, tip: own.tip }) : undefined;
    const unsent = (error: unknown): never => {
      group?.end({ status: 'unsent', detail: '' });
      throw error;
    };
    const pushed = group && group.tip !== own.tip ? await readLedger(context, group.tip, { keep }).catch(unsent) : own;
    const outcome = await pushLedger(context, snapshot, home, pushed, { alongside: decision.alongside });
    group?.end({ status: outcome.status, detail: outcome.detail });
    return { outcome, pushed };
  }

  private async conclude(
    share: Share<Written>,
    { status, detail, failure }: RoundEnd & Pick<BranchOutcome, 'failure'>,
    confirm?: () => Promise<Snapshot>,
  ): Promise<Written | undefined> {
    const { context, home, decision } = this;
    if ('answer' in share) return status === 'accepted' ? share.answer() : undefined;
    const { built, intent } = share;
    const { verb, operation } = decision;
    if (status === 'unknown') {
      throw unavailable(
        'outcome-unknown',
        `'${home.remote}' did not answer the push, so '${verb}' may or may not have happened: ${detail}`,
        {
          hint: `run: git handoff reconcile ${shellLine([operation])}`,
        },
      );
    }
    if (status === 'declined') {
      settleIntent(context.repository, intent, 'did-not-happen');
      throw failure ?? home.declined(home.remoteRef('ledger'), detail);
    }
    if (status !== 'accepted') {
      dropIntent(context.repository, intent);
      return undefined;
    }
    const accepted = { happened: `'${home.remote}' accepted '${verb}'`, finish: "run 'git handoff sync'" };
    return afterwards(accepted, async () => {
      const confirmed = await (confirm ? confirm() : confirmPush(context, this.latest as Snapshot, home, built.ledger));
      dropIntent(context.repository, intent);
      this.latest = { ...(this.latest as Snapshot), board: built.ledger.board };
      // In a group, a later operation may already have changed the task again.
      const board = confirmed.verified?.tip === built.ledger.tip ? confirmed.board : built.ledger.board;
      return decision.written({ ...confirmed, board, verified: built.ledger }, built.entries);
    });
  }

  /** A refusal may rest on commits before it that are then lost, so it waits for the round's outcome too. */
  private shareOf(decide: () => Promise<Share<Written>>): Promise<Share<Written>> {
    return decide().catch((error: unknown) => ({
      answer: (): never => {
        throw error;
      },
    }));
  }

  private intend({ ledger, entries }: Built, base: string | null): ReturnType<typeof saveIntent> {
    const { author, time } = entries[0] as Entry;
    const { verb, operation } = this.decision;
    const effect = {
      kind: 'push',
      base,
      commit: ledger.tip,
      envelopes: entries.map(({ id }) => id),
    } satisfies PushEffect;
    const intent = saveIntent(this.context.repository, {
      operation,
      key: author.key,
      agent: author.agent,
      verb,
      time,
      effect,
    });
    this.wasPushed = true;
    return intent;
  }

  /** What cannot wait until the remote has accepted the operation. No report can make this fail. */
  private async sendAhead(snapshot: Snapshot, { ledger, entries }: Built): Promise<void> {
    const has = (...types: string[]): boolean => entries.some(({ type }) => types.includes(type));
    if (has('redact', 'share')) await holdBackReports(this.context, snapshot, this.home, ledger.board);
    await pushWork(this.context, this.home, entries);
    const isForQueue = entries.some(({ annotations }) => annotations?.submission || annotations?.queued);
    // A waiting receiver checks a handoff's reports as soon as it sees the handoff, and would take it for degraded.
    if (has('yield', 'recover', 'offer') && !isForQueue) await this.shareAttachments(snapshot, { isInTurn: true });
  }
}

function sendsAhead(entries: Entry[]): boolean {
  return entries.some(({ type }) => ['redact', 'share', 'yield', 'recover', 'offer'].includes(type));
}

function linksOf({ body }: Entry): (string | null)[] {
  return 'definition' in body ? [...body.definition.after, body.definition.parent] : [];
}
