import { asHandoffError, invalid, refused, unavailable } from '../errors.js';
import type { PublishReply } from '../generated/types.js';
import { assertBranchName } from '../git/branches.js';
import { setConfig } from '../git/config.js';
import { complaintOf, type Git } from '../git/git.js';
import { type RefUpdate, readRef, swapRefs } from '../git/refs.js';
import { forgetHistory, type Stamp } from '../git/revisions.js';
import { fetchRefs, listRemoteRefs, type PushOutcome, pushRefs } from '../git/transport.js';
import { listWorktrees } from '../git/worktrees.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot, remoteTrouble, type Snapshot } from '../ledger/snapshot.js';
import { withAllReports } from '../ledger/sync/attachments.js';
import { pull, untilWon } from '../ledger/sync/exchange.js';
import { BRANCH_PREFIX, type Home, homeOf } from '../ledger/sync/home.js';
import { assertFullyRead } from '../ledger/too-new.js';
import { LOCAL_REFS } from '../model/layout.js';
import { commitEdition, ourTip } from './published-branch.js';

export interface PublishRequest {
  /** Defaults to the branch that follows each sync, or else to 'handoff-board'. */
  branch?: string;
  /** Also push the branch to the home remote. */
  push?: boolean;
  /** True pushes now and after each sync. False stops that, and publishes nothing. */
  follow?: boolean;
}

const DEFAULT_BRANCH = 'handoff-board';
const FOLLOW_SETTING = 'handoff.publish';
/** A temporary ref for the remote's copy of the branch. */
const FETCHED_REF = `${LOCAL_REFS}published`;

const NOTHING_PUBLISHED = { commit: null, changed: false, restarted: false, tasks: 0, reports: 0, pushedTo: null };

type Published = Omit<PublishReply, 'follows'> & { commit: string };

/** Writes the board, each task's page and the plain reports to a branch. The worktree and the index stay as they are. */
export async function publish(context: Context, request: PublishRequest = {}): Promise<PublishReply> {
  const { repository } = context;
  const branch = request.branch ?? (repository.config.get(FOLLOW_SETTING) || DEFAULT_BRANCH);
  // This comes before every check, so that a person can stop following even when the branch cannot be written.
  if (request.follow === false) {
    await setConfig(repository, FOLLOW_SETTING, null);
    return { ...NOTHING_PUBLISHED, branch, follows: false };
  }
  const home = homeOf(repository);
  const pushes = request.push || request.follow;
  if (pushes && !home) {
    throw refused('no-home-remote', 'this clone names no home remote to push the branch to', {
      hint: "run 'git handoff init --remote NAME'",
    });
  }
  const published = await publishTo(context, branch, pushes ? home : null);
  if (request.follow) await setConfig(repository, FOLLOW_SETTING, branch);
  return { ...published, follows: repository.config.get(FOLLOW_SETTING) === branch };
}

/** Publishes if this clone is set to. The sync has happened, so a failure here is only a warning. */
export async function followSync(context: Context, home: Home): Promise<void> {
  const branch = context.repository.config.get(FOLLOW_SETTING);
  if (!branch) return;
  await publishTo(context, branch, home).catch((error: unknown) => {
    const cause = asHandoffError(error);
    if (!cause) throw error;
    context.warn(`branch '${branch}' is out of date until 'git handoff publish --push' succeeds: ${cause.message}`);
  });
}

async function publishTo(context: Context, branch: string, home: Home | null): Promise<Published> {
  await assertUsable(context, branch);
  await withAllReports(context, await readSnapshot(context, { quiet: true }));
  if (home) return home.inTurn(context.repository, () => untilWon(home, () => tryAtHome(context, branch, home)));
  for (;;) {
    const published = await writeBranch(context, branch, await readSnapshot(context));
    if (published) return published;
  }
}

async function assertUsable({ repository }: Context, branch: string): Promise<void> {
  const hint = "name another branch with 'git handoff publish --branch NAME'";
  const data = { field: 'branch' };
  await assertBranchName(repository.git, branch);
  if (
    [BRANCH_PREFIX, homeOf(repository)?.prefix].some((prefix) => prefix && `refs/heads/${branch}/`.startsWith(prefix))
  )
    throw invalid('invalid-field', `branch '${branch}' is kept for the store's own refs`, { data, hint });
  const worktree = (await listWorktrees(repository.git)).find((each) => each.branch === branch);
  if (worktree)
    throw refused('branch-checked-out', `cannot publish to '${branch}': it is checked out at '${worktree.path}'`, {
      hint,
    });
}

/** Tries once to publish at the home remote. Undefined if another writer got there first. */
async function tryAtHome(context: Context, branch: string, home: Home): Promise<Published | undefined> {
  const { git } = context.repository;
  const ref = `refs/heads/${branch}`;
  try {
    // The branch is fetched before the ledger, so the ledger has every redaction that the branch has seen.
    await fetchBranch(context, home, ref);
    const snapshot = await pull(context, home);
    assertFullyRead(snapshot.board);
    const theirs = await ourTip(git, FETCHED_REF, snapshot.board.store, `'${branch}' at '${home.remote}'`);
    const published = await writeBranch(context, branch, snapshot, theirs);
    if (!published) return undefined;
    const changed = published.commit !== theirs?.commit;
    if (changed) {
      const push = { ref, to: published.commit, lease: theirs?.commit ?? null };
      const [outcome] = await pushRefs(git, home.remote, [push], home.timeoutMs);
      if (outcome?.status === 'outrun') return undefined;
      if (outcome?.status !== 'accepted') throw pushFailure(home, branch, published, outcome);
    }
    const tracking = `refs/remotes/${home.remote}/${branch}`;
    const tracked = await readRef(git, tracking);
    if (tracked) await moveBranch(git, { ref: tracking, from: tracked, to: published.commit });
    return { ...published, changed, pushedTo: home.remote };
  } finally {
    const from = await readRef(git, FETCHED_REF);
    if (from) await swapRefs(git, { ref: FETCHED_REF, from, to: null });
  }
}

async function fetchBranch({ repository: { git } }: Context, home: Home, ref: string): Promise<void> {
  const unreachable = (detail: string): Error =>
    unavailable('remote-unreachable', `cannot reach '${home.remote}': ${detail}`, { hint: 'try again later' });
  const refs = await listRemoteRefs(git, home.remote, [ref], home.timeoutMs);
  if (typeof refs === 'string') throw unreachable(refs);
  if (!refs.has(ref)) return;
  const result = await fetchRefs(git, home.remote, [`+${ref}:${FETCHED_REF}`], { timeoutMs: home.timeoutMs });
  if (result.status !== 0) throw unreachable(complaintOf(result));
}

function pushFailure({ remote }: Home, branch: string, { restarted }: Published, outcome?: PushOutcome): Error {
  const again = `run 'git handoff publish --push' again`;
  if (outcome?.status !== 'declined')
    return unavailable('remote-unreachable', `'${remote}' did not answer the push: ${outcome?.detail}`, {
      hint: again,
    });
  return unavailable('remote-declined', `'${remote}' refused branch '${branch}': ${outcome.detail}`, {
    hint: restarted ? `its history holds a report that must go: allow a forced push to it, then ${again}` : undefined,
  });
}

/** Builds on the remote's branch if there is one, and otherwise on the local one. Undefined after a lost race. */
async function writeBranch(
  context: Context,
  branch: string,
  snapshot: Snapshot,
  theirs: Stamp | null = null,
): Promise<Published | undefined> {
  const { git } = context.repository;
  const ref = `refs/heads/${branch}`;
  const trouble = remoteTrouble(snapshot);
  if (trouble) throw trouble;
  const { store } = snapshot.board;
  const ours = await ourTip(git, ref, store, `'${branch}'`);
  const base = theirs ?? ours;
  const { commit, reports, restarted } = await commitEdition(context, snapshot, base, ours);
  const from = ours?.commit ?? null;
  if (commit !== from && !(await moveBranch(git, { ref, from, to: commit }))) return undefined;
  const tasks = Object.values(store.counts).reduce((sum, count) => sum + count);
  return { branch, commit, changed: commit !== base?.commit, restarted, tasks, reports, pushedTo: null };
}

/** Moves the branch and clears its reflog, which would otherwise keep a dropped history, with its redacted reports. */
async function moveBranch(git: Git, update: RefUpdate): Promise<boolean> {
  const moved = await swapRefs(git, update);
  if (moved) await forgetHistory(git, update.ref);
  return moved;
}
