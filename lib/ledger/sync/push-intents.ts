import type { Intent, PushEffect, Reconciled } from '../../generated/types.js';
import { isAncestor } from '../../git/history.js';
import type { Context } from '../context.js';
import { dropIntent, listIntents, settleIntent } from '../intents.js';
import type { Snapshot } from '../snapshot.js';

export type Verdict = Pick<Reconciled, 'outcome' | 'detail'>;

/** Judges a push by what was last fetched. It may still be on its way until the remote has moved past its base. */
export async function judgePush(
  { repository }: Context,
  { effect }: Intent,
  { verified, incoming, home, refs }: Snapshot,
): Promise<Verdict> {
  const { base, envelopes } = effect as unknown as PushEffect;
  if ([incoming?.remote, verified].some((ledger) => ledger?.board.entry(envelopes[0] as string))) {
    return { outcome: 'happened', detail: 'the home remote has it' };
  }
  const tip = home && refs.get(home.fetchedRef('ledger'));
  const sound = !incoming || incoming.kind === 'news';
  if (sound && tip && tip !== base && (base === null || (await isAncestor(repository.git, base, tip)))) {
    return { outcome: 'did-not-happen', detail: 'the home remote has moved on without it' };
  }
  const detail =
    'the home remote does not have it, but has not moved on, so it could still arrive; running the command again is safe, and settles it';
  return { outcome: 'unknown', detail };
}

/** Files away the pushes whose outcome is now certain. Call it under the remote lock, while none of ours is under way. */
export async function settlePushes(context: Context, snapshot: Snapshot): Promise<void> {
  for (const intent of listIntents(context.repository, 'open', { skipDamaged: true })) {
    if (intent.effect.kind !== 'push') continue;
    const { outcome } = await judgePush(context, intent, snapshot);
    if (outcome === 'happened') dropIntent(context.repository, intent);
    else if (outcome === 'did-not-happen') settleIntent(context.repository, intent, outcome);
  }
}
