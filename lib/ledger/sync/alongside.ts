// Moves one of the user's branches in the same step as the ledger, so that both move or neither does.
import { type HandoffError, refused, unavailable } from '../../errors.js';
import type { Git } from '../../git/git.js';
import { type RefUpdate, readRef, swapRefs } from '../../git/refs.js';
import { isRejection, type PushOutcome, pushRefs, type RefPush } from '../../git/transport.js';
import type { Home } from './home.js';

/** A push that the branch's own refusal stopped. Nothing moved, and `failure` says why. */
export interface BranchOutcome extends PushOutcome {
  failure?: HandoffError;
}

/** As `swapRefs` for the ledger. Throws if the branch is no longer where the caller saw it. */
export async function swapAlongside(git: Git, ledger: RefUpdate, branch: RefUpdate): Promise<boolean> {
  if (await swapRefs(git, ledger, branch)) return true;
  if ((await readRef(git, branch.ref)) !== branch.from) throw branchMoved(branch.ref);
  return false;
}

export async function pushAlongside(
  git: Git,
  home: Home,
  ledger: RefPush,
  { ref, from, to }: RefUpdate,
): Promise<BranchOutcome> {
  // The lease forces nothing, as `to` descends from `from`. It keeps the push from undoing a rewind of the branch.
  const pushes = [ledger, { ref, to, lease: from }];
  const [own, branch] = (await pushRefs(git, home.remote, pushes, home.timeoutMs, { atomic: true })) as [
    PushOutcome,
    PushOutcome,
  ];
  const stopped = (failure: HandoffError): BranchOutcome => ({ status: 'declined', detail: branch.detail, failure });
  if (/does not support --atomic/.test(own.detail))
    return stopped(unavailable('atomic-unsupported', `'${home.remote}' cannot move two refs in one step`));
  if (own.status === 'accepted' || own.status === 'unknown') return own;
  // When git itself turns one ref down, it says this of the other.
  if (branch.status === 'outrun' && branch.detail !== '[rejected] (atomic push failed)')
    return stopped(branchMoved(ref));
  return own.status === 'outrun' ? own : stopped(branchRefused(home, ref, branch.detail));
}

export function branchMoved(ref: string): HandoffError {
  return refused('target-moved', `'${nameOf(ref)}' moved meanwhile`, { hint: 'run the command again' });
}

export function branchRefused(home: Home, ref: string, detail: string): HandoffError {
  if (!isRejection(detail)) return home.unreachable(detail);
  return refused('target-refused', `'${home.remote}' refused the push to '${nameOf(ref)}': ${detail}`, {
    data: { remote: home.remote, ref, answer: detail },
    hint: "the queue is kept; land from a machine that may push there\nif the host must do the merging: withdraw with 'git handoff close ID', claim it, and run 'git handoff submit --push'\nfor the work of agents, use 'git handoff run --push'",
  });
}

function nameOf(ref: string): string {
  return ref.replace(/^refs\/heads\//, '');
}
