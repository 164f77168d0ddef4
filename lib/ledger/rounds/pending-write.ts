// What a write to the home remote keeps from one round to the next.
import type { Intent } from '../../generated/types.js';
import type { RefUpdate } from '../../git/refs.js';
import type { Entry } from '../../model/state.js';
import type { Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { saveIntent } from '../intents.js';
import type { Snapshot } from '../snapshot.js';
import { ATTACHMENTS_MS, type AttachmentOptions, tryAttachments } from '../sync/attachments.js';
import type { Home } from '../sync/home.js';
import { type Approach, firstApproach } from './decide.js';

export interface Built {
  ledger: Ledger;
  entries: Entry[];
}

/** A commit that is about to be pushed, with the intent that records it in case the process dies. */
export interface Offered extends Built {
  intent: Intent;
}

/** What the rounds need of the transaction that they serve. */
export interface Decision<Written> {
  verb: string;
  operation: string;
  alongside: RefUpdate | undefined;
  /** Whether it has slow work to do before it can decide. */
  isSlow: boolean;
  /** Finds an earlier receipt. git may send a push twice, so one that `wasPushed` can have lost its race to itself. */
  lookUp(snapshot: Snapshot, wasPushed: boolean): Written | undefined;
  build(snapshot: Snapshot, base: Ledger): Promise<Built>;
  written(snapshot: Snapshot, entries: Entry[]): Written;
}

export class PendingWrite<Written> {
  readonly context: Context;
  readonly home: Home;
  readonly decision: Decision<Written>;
  approach: Approach;
  /** The store as of the latest fetch, with this operation once the remote has accepted it. */
  latest: Snapshot | undefined;
  /** A fetch has brought operations whose reports or carried work this clone may lack. */
  lacksAttachments = false;
  private wasPushed = false;
  private attachmentsMs = ATTACHMENTS_MS;

  constructor(context: Context, home: Home, decision: Decision<Written>) {
    this.context = context;
    this.home = home;
    this.decision = decision;
    this.approach = firstApproach({ isSlow: decision.isSlow, movesBranch: decision.alongside !== undefined });
  }

  /** The receipt, if the ledger has this operation already. */
  lookUp(snapshot: Snapshot): Written | undefined {
    return this.decision.lookUp(snapshot, this.wasPushed);
  }

  /** Saves the intent to push a commit onto `base`, the remote's tip. */
  offer({ ledger, entries }: Built, base: string | null): Offered {
    const { author, time } = entries[0] as Entry;
    const intent = saveIntent(this.context.repository, {
      operation: this.decision.operation,
      key: author.key,
      agent: author.agent,
      verb: this.decision.verb,
      time,
      effect: { kind: 'push', base, commit: ledger.tip, envelopes: entries.map(({ id }) => id) },
    });
    this.wasPushed = true;
    return { ledger, entries, intent };
  }

  /** Only warns if it fails. All the calls of one write share one allowance of time. */
  async shareAttachments(snapshot: Snapshot, options: AttachmentOptions): Promise<void> {
    if (this.attachmentsMs <= 0) return;
    const bounded = this.home.within(this.context.repository, this.attachmentsMs);
    await tryAttachments(this.context, bounded, snapshot, options);
    this.attachmentsMs = bounded.isLate ? 0 : bounded.timeoutMs;
  }
}

/** The tips whose cached boards a round still needs. */
export function tipsOf({ local, verified }: Snapshot): (string | null)[] {
  return [local.tip, verified?.tip ?? null];
}
