// A write that the home remote decides. The push is unforced and built on the fetched tip, so of all who decided on that
// tip, one wins. The write takes part in rounds until one settles it: rounds/decide.ts says how.
import { unavailable } from '../errors.js';
import { shellLine } from '../model/command-line.js';
import { afterwards } from './aftermath.js';
import type { Ledger } from './cache/cache.js';
import { dropIntent, settleIntent } from './intents.js';
import { afterRound, type Round, type Verdict } from './rounds/decide.js';
import { leadOrFollow } from './rounds/follow.js';
import { leadRound } from './rounds/lead.js';
import type { Offered, PendingWrite } from './rounds/pending-write.js';
import type { Snapshot } from './snapshot.js';
import type { BranchOutcome } from './sync/alongside.js';
import { confirmPush, untilWon } from './sync/exchange.js';

export async function writeAtHome<Written>(write: PendingWrite<Written>): Promise<Written> {
  let written: Written | undefined;
  while (written === undefined) written = await takePart(write);
  if (!write.context.sharesLater)
    await write.shareAttachments(write.latest as Snapshot, { fetch: write.lacksAttachments });
  return written;
}

/** Follows one round, or else keeps the lock and leads until the write is settled. Undefined if it is not settled yet. */
async function takePart<Written>(write: PendingWrite<Written>): Promise<Written | undefined> {
  const part = await leadOrFollow(write, () => untilWon(write.home, () => leadOnce(write)));
  if ('written' in part) return part.written;
  const { end, share } = part;
  const verdict = judge(write, { role: 'follower', status: end.status, share: share.kind });
  if (share.kind === 'commit') return settle(write, verdict, share.offered, share.offered.ledger, end);
  return share.kind === 'answer' && verdict === 'give-answer' ? share.answer() : undefined;
}

async function leadOnce<Written>(write: PendingWrite<Written>): Promise<Written | undefined> {
  const led = await leadRound(write);
  if (!led || 'earlier' in led) return led?.earlier;
  return settle(write, judge(write, led.round), led.offered, led.pushed, led.outcome);
}

function judge<Written>(write: PendingWrite<Written>, round: Round): Verdict {
  const { verdict, approach } = afterRound(write.approach, round);
  write.approach = approach;
  return verdict;
}

/** Carries out the verdict on a commit that was offered. Undefined if the write must try again. */
async function settle<Written>(
  write: PendingWrite<Written>,
  verdict: Verdict,
  offered: Offered,
  pushed: Ledger,
  { detail, failure }: Pick<BranchOutcome, 'detail' | 'failure'>,
): Promise<Written | undefined> {
  const { context, home } = write;
  const { verb, operation } = write.decision;
  if (verdict === 'confirm') {
    const accepted = { happened: `'${home.remote}' accepted '${verb}'`, finish: "run 'git handoff sync'" };
    return afterwards(accepted, () => confirm(write, offered, pushed));
  }
  if (verdict === 'report-unknown') {
    const message = `'${home.remote}' did not answer the push, so '${verb}' may or may not have happened: ${detail}`;
    throw unavailable('outcome-unknown', message, { hint: `run: git handoff reconcile ${shellLine([operation])}` });
  }
  if (verdict === 'report-declined') {
    settleIntent(context.repository, offered.intent, 'did-not-happen');
    throw failure ?? home.declined(home.remoteRef('ledger'), detail);
  }
  dropIntent(context.repository, offered.intent);
  return undefined;
}

async function confirm<Written>(
  write: PendingWrite<Written>,
  { ledger, entries, intent }: Offered,
  pushed: Ledger,
): Promise<Written> {
  const { context, home, decision } = write;
  const fetched = write.latest as Snapshot;
  const confirmed = await confirmPush(context, fetched, home, pushed);
  dropIntent(context.repository, intent);
  write.latest = { ...fetched, board: ledger.board };
  // In a shared round, a later operation may already have changed the task again.
  const board = confirmed.verified?.tip === ledger.tip ? confirmed.board : ledger.board;
  return decision.written({ ...confirmed, board, verified: ledger }, entries);
}
