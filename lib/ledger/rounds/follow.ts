// Follows a round that another process of this clone leads, while waiting for the remote lock.
import { Cache } from '../cache/cache.js';
import { readLedger } from '../read.js';
import { readSnapshot } from '../snapshot.js';
import { operationsMissingFrom } from '../sync/compare.js';
import { type RoundEnd, Ticket, type Turn } from '../sync/group.js';
import { needsToLead } from './decide.js';
import { type Offered, type PendingWrite, tipsOf } from './pending-write.js';

/** What a follower made of its turn. `answer` returns an earlier receipt, or throws a refusal. */
export type Share<Written> =
  { kind: 'commit'; offered: Offered } | { kind: 'answer'; answer(): Written } | { kind: 'nothing' };

export interface FollowedRound<Written> {
  end: RoundEnd;
  share: Share<Written>;
}

/** Thrown to stop waiting for the lock. */
const ROUND_OVER = Symbol('another process has led the round');
/** A leader that has gone without a word may have pushed. */
const LEADER_GONE: RoundEnd = { status: 'unknown', detail: 'the process that made the push has ended' };

/** Waits for the remote lock, and then runs `lead`. If a leader gives this write a turn first, it follows that round instead. */
export async function leadOrFollow<Written>(
  write: PendingWrite<Written>,
  lead: () => Promise<Written>,
): Promise<{ written: Written } | FollowedRound<Written>> {
  const { repository } = write.context;
  let ticket: Ticket | undefined;
  let share: Share<Written> | undefined;
  const whileWaiting = async (): Promise<void> => {
    if (!write.approach.mustLead) ticket ??= Ticket.take(repository);
    if (!ticket) return;
    if (ticket.hear('end')) throw ROUND_OVER;
    const turn = share ? undefined : ticket.hear('turn');
    if (!turn) return;
    share = await takeTurn(write, turn).catch(asAnswer);
    ticket.say('built', { tip: share.kind === 'commit' ? share.offered.ledger.tip : null });
  };
  const withTheLock = (): Promise<Written> => {
    if (share) throw ROUND_OVER;
    ticket?.discard();
    return lead();
  };
  try {
    return { written: await write.home.inTurn(repository, withTheLock, whileWaiting) };
  } catch (error) {
    // Once the write has had its turn, only the round's end can say what became of it.
    if (error !== ROUND_OVER && !share) throw error;
    return { end: ticket?.hear('end') ?? LEADER_GONE, share: share ?? { kind: 'nothing' } };
  } finally {
    ticket?.discard();
  }
}

async function takeTurn<Written>(write: PendingWrite<Written>, { base, tip }: Turn): Promise<Share<Written>> {
  const { context, home, decision } = write;
  const snapshot = await readSnapshot(context, { home, quiet: true });
  write.latest = snapshot;
  const earlier = write.lookUp(snapshot);
  if (earlier) return { kind: 'answer', answer: () => earlier };
  const keep = tipsOf(snapshot);
  const start = await readLedger(context, tip, { keep });
  // What this clone has written since the round began, such as a capture before `done`, must count in the decision.
  if (operationsMissingFrom(start.board, snapshot.local.board).length > 0) return { kind: 'nothing' };
  const built = await decision.build(snapshot, start);
  if (needsToLead(built.entries)) {
    write.approach = { ...write.approach, mustLead: true };
    return { kind: 'nothing' };
  }
  new Cache(context.repository).save(built.ledger, keep);
  return { kind: 'commit', offered: write.offer(built, base) };
}

function asAnswer(error: unknown): Share<never> {
  return {
    kind: 'answer',
    answer: (): never => {
      throw error;
    },
  };
}
