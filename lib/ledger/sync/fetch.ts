// Brings the home remote's refs into refs/handoff-remotes/, where they count for nothing until they are read.
import { complaintOf } from '../../git/git.js';
import { type FetchOptions, fetchRefs, lacksHistory, lacksObjects } from '../../git/transport.js';
import { FETCHED_REFS, LOCAL_REFS } from '../../model/layout.js';
import type { Context } from '../context.js';
import { assertSameHome } from './address.js';
import { backOff } from './back-off.js';
import type { Home, Scope } from './home.js';

// Another fetch is writing the same refs, one of them moved between the remote's listing and its sending, or a worktree
// is being made or removed here.
const FETCH_RACE = /cannot lock ref|unable to update local ref|not our ref|incorrect old value|bad object|worktrees\//;

export async function fetchHome(
  context: Context,
  home: Home,
  scope: Scope = 'all',
  backfill?: FetchOptions['backfill'],
): Promise<void> {
  const related = [`${FETCHED_REFS}*`, `${LOCAL_REFS}*`];
  const refspecs = home.refspecsFor(scope);
  if (backfill) refspecs.push(`^${home.remoteRef('work/*')}`);
  const failure = await tryFetch(context, home, refspecs, { related, backfill });
  if (failure !== undefined) throw home.unreachable(failure);
}

/** Fetches branches and carried work. False if the remote lacks a ref that is named exactly. */
export async function fetchCode(context: Context, home: Home, refspecs: string[]): Promise<boolean> {
  const failure = await tryFetch(context, home, refspecs, {});
  if (failure === undefined || failure.includes("couldn't find remote ref")) return failure === undefined;
  throw home.unreachable(failure);
}

/** Returns git's complaint if it failed. */
async function tryFetch(
  { repository }: Context,
  home: Home,
  refspecs: string[],
  options: Omit<FetchOptions, 'timeoutMs'>,
): Promise<string | undefined> {
  await assertSameHome(repository, home);
  for (let attempt = 1; ; attempt++) {
    const result = await fetchRefs(repository.git, home.remote, refspecs, { ...options, timeoutMs: home.timeoutMs });
    if (result.status === 0) return undefined;
    if (attempt === 3 || !FETCH_RACE.test(result.stderr))
      return complaintOf({ ...result, stderr: result.stderr.replace(/^warning: ignoring --neg.*$/gim, '') });
    await backOff(attempt);
  }
}

export async function fetchAttachments(context: Context, home: Home): Promise<void> {
  await fetchHome(context, home, 'attachments');
  await backfill(context, home, 'attachments');
}

/**
 * Fetches what a shallow or a partial fetch left out of the store. The project's own history stays as incomplete as it
 * was, so carried work, which reaches that history, is left out.
 */
export async function backfill(context: Context, home: Home, scope: Scope): Promise<void> {
  const { git } = context.repository;
  const revisions = home
    .refspecsFor(scope)
    .flatMap((refspec) => [`--exclude=${home.fetchedRef('work/*')}`, `--glob=${refspec.split(':')[1]}`]);
  // Each fetch is made only where something is missing: when no ref matches, git fails to deepen, and hangs in a refetch.
  if (await lacksHistory(git, revisions)) await fetchHome(context, home, scope, 'history');
  if (await lacksObjects(git, revisions)) await fetchHome(context, home, scope, 'objects');
}
