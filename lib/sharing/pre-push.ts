// Most pushes have nothing to check or to carry, so the code for those is loaded only when it is needed.
import type { PrePushReply } from '../generated/types.js';
import { isEnabled } from '../git/repository.js';
import { orWarn } from '../ledger/aftermath.js';
import { type Context, callerOf } from '../ledger/context.js';
import { findSnapshot, readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { fetchHome } from '../ledger/sync/fetch.js';
import { durationSetting, type Home } from '../ledger/sync/home.js';
import { assertFullyRead } from '../ledger/too-new.js';
import { REPORTS_REF } from '../model/layout.js';
import { OWN_PUSH } from '../project/hook-script.js';
import { assertMayPush, concernsBranches } from './branch-fence.js';
import { checkStoreUpdates, fieldsOf, objectId } from './pre-receive.js';

const DEFAULT_DEADLINE_SECONDS = 15;

export interface PrePushRequest {
  remote: string;
  /** What git gives the hook: a line of `LOCAL_REF NEW REMOTE_REF OLD` for each ref. */
  updates: string;
}

/** Throws a refusal to stop the push. Trouble in reaching the remote or in reading the store never stops code. */
export async function prePush(context: Context, request: PrePushRequest): Promise<PrePushReply> {
  if (context.repository.git.env[OWN_PUSH]) return { carried: false };
  const updates = fieldsOf(request.updates, 3).map(([to, ref = '', from]) => ({
    ref,
    from: objectId(from),
    to: objectId(to),
  }));
  const namesStore =
    (await checkStoreUpdates(context, updates)).length > 0 ||
    updates.some(({ ref }) => /^refs\/(notes\/)?handoff\b/.test(ref));
  let snapshot = await orWarn(context, 'this push neither checks nor carries the handoff store', () =>
    findSnapshot(context, { partial: true }),
  );
  if (!snapshot) return { carried: false };
  for (const { ref, to } of updates) {
    // `--mirror` also sends the fetched and the kept copies.
    if (!(to && /^refs\/(heads\/handoff|handoff[^/]*(\/.+)?)\/reports$/.test(ref))) continue;
    const { assertReportsMayLeave } = await import('../ledger/reports/policy.js');
    assertFullyRead(snapshot.board);
    await assertReportsMayLeave(context.repository.git, snapshot.board, ref, to);
  }

  const branches = updates
    .filter(({ ref }) => ref.startsWith('refs/heads/'))
    .map(({ ref }) => ref.slice('refs/heads/'.length));
  const caller = callerOf(context);
  const { home } = snapshot;
  // Pushing a ref that the outer push also names would make that push fail, and fetching could move it.
  const mayTalk = home !== null && !namesStore;
  const carries =
    mayTalk &&
    home.remote === request.remote &&
    isEnabled(context.repository, 'handoff.autoPush', true) &&
    hasNews(snapshot, home);
  let carried = false;
  if (mayTalk && (carries || concernsBranches(snapshot.board, caller, branches))) {
    const talk = async (): Promise<Snapshot> => {
      home.finishWithin(durationSetting(context.repository.config, 'handoff.hookTimeout', DEFAULT_DEADLINE_SECONDS));
      if (carries) await (await import('./sync.js')).sync(context, {}, home);
      else await home.inTurn(context.repository, () => fetchHome(context, home, 'ledger'));
      carried = carries;
      return readSnapshot(context, { partial: true });
    };
    const consequence = carries
      ? 'the handoff store was not pushed'
      : 'could not ask who holds the task of this branch';
    snapshot = (await orWarn(context, consequence, talk)) ?? snapshot;
  }
  assertMayPush(snapshot.board, caller, branches);
  return { carried };
}

function hasNews({ local, verified, refs }: Snapshot, home: Home): boolean {
  return (
    local.tip !== verified?.tip ||
    (refs.has(REPORTS_REF) && refs.get(REPORTS_REF) !== refs.get(home.fetchedRef('reports')))
  );
}
