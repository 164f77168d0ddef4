// Packs unfinished code into a handoff, and unpacks it for the receiver.

import { assertNoneIncluded } from '../../checkouts/include.js';
import { refused, storageError, unavailable } from '../../errors.js';
import type { Carried, Carry } from '../../generated/types.js';
import { diffTrees } from '../../git/history.js';
import { pathsEverWritten } from '../../git/listing.js';
import { pathLabel } from '../../git/paths.js';
import { acceptObjects, objectsIn } from '../../git/quarantine.js';
import { withScratchFolder } from '../../git/scratch.js';
import { type AppliedWork, applyWork } from '../../git/work-apply.js';
import { baseTreeOf, filesChanged, readWorkSnapshot, type SizedFile, snapshotWork } from '../../git/work-snapshot.js';
import type { Context } from '../../ledger/context.js';
import type { Snapshot } from '../../ledger/snapshot.js';
import type { Home } from '../../ledger/sync/home.js';
import { checkFileSizes, checkWork, unsharedRange } from '../../ledger/work-refs.js';
import { plural } from '../../views/text.js';
import type { Workspace } from '../../workspace/fingerprint.js';
import type { FoundHandoff } from './find-handoff.js';

/**
 * Takes a snapshot of `workspace`, and checks all that pushing it would publish. It moves no ref, and a refusal
 * leaves no object behind.
 */
export async function packWork(
  context: Context,
  { home, board }: Snapshot,
  { fingerprint, problem }: Workspace,
  request: { allowSecret?: boolean },
): Promise<Carry> {
  if (problem !== null) throw storageError(`cannot carry the working files: ${problem}`);
  if (fingerprint.content?.includes('+')) {
    throw refused('dirty-submodule', 'cannot carry changes inside a submodule or another nested repository', {
      hint: 'commit and push them there first',
    });
  }
  const { repository } = context;
  const commit = await withScratchFolder(async (objectFolder) => {
    const git = repository.git.with([], objectsIn(objectFolder, repository));
    const checkSizes = (files: SizedFile[]): Promise<void> => checkFileSizes(git, files);
    const work = await snapshotWork(repository, context.now(), { objectFolder, checkSizes });
    if (work.trees.files !== fingerprint.content) throw filesChanged();
    await checkWork(context, { git, work, home }, request);
    if (!request.allowSecret)
      await assertNoneIncluded(repository, () => pathsEverWritten(git, unsharedRange(work, home)));
    await acceptObjects(repository.git, git, work.commit, work.head);
    return work.commit;
  });
  if (home && board.store.reports !== 'plain')
    context.warn(`carried work is never sealed: whoever can read '${home.remote}' can read it`);
  return { commit, shared: home !== null };
}

/** What a carry holds besides what the home remote's branches have. Null if this clone no longer has it. */
export async function describeWork(
  { repository: { git } }: Context,
  carry: Carry,
  home: Home | null,
): Promise<Carried | null> {
  const work = await readWorkSnapshot(git, carry.commit);
  if (!work) return null;
  const base = await baseTreeOf(git, work);
  const changes = await diffTrees(git, [
    [base, work.trees.index],
    [base, work.trees.files],
  ]);
  const paths = [...new Set(changes.flat().map(({ path }) => pathLabel(path)))].sort();
  const log =
    work.head && home
      ? await git.lines([
          'rev-list',
          '--oneline',
          '--no-abbrev-commit',
          work.head,
          '--not',
          `--remotes=${home.remote}`,
          '--',
        ])
      : [];
  const commits = log.map((line) => ({ id: line.slice(0, 40), subject: line.slice(41) }));
  return { commit: carry.commit, remote: (carry.shared && home?.remote) || null, commits, paths };
}

export async function warnOfWhatStays(
  { repository, warn }: Context,
  { remote }: Home,
  { fingerprint, changes }: Workspace,
): Promise<void> {
  const { head } = fingerprint;
  const commits = head
    ? Number(await repository.git.text(['rev-list', '--count', head, '--not', `--remotes=${remote}`, '--']))
    : 0;
  const named = changes
    .slice(0, 5)
    .map(({ path }) => path)
    .join(', ');
  const staying = [
    commits > 0 && plural(commits, 'unpushed commit'),
    changes.length > 0 && `${plural(changes.length, 'changed file')} (${named}${changes.length > 5 ? ', …' : ''})`,
  ].filter(Boolean);
  if (staying.length > 0)
    warn(
      `this stays behind, where another clone cannot see it: ${staying.join(' and ')}; 'yield --carry' takes it along`,
    );
}

export async function unpackWork({ repository }: Context, { task, entry }: FoundHandoff): Promise<AppliedWork> {
  const { carry, fingerprint } = entry.body.handoff;
  if (!carry) {
    throw refused('nothing-carried', `the handoff of '${task.name}' carries no code`, {
      hint: `run 'git handoff resume ${task.name}' without --apply`,
    });
  }
  const work = await readWorkSnapshot(repository.git, carry.commit);
  if (!work) {
    throw unavailable('work-missing', `the work carried for '${task.name}' has not reached this clone`, {
      hint: "run 'git handoff sync' in the sender's clone, then here",
    });
  }
  if (work.trees.files !== fingerprint.content || work.head !== fingerprint.head) {
    throw refused('work-mismatch', `the work carried for '${task.name}' is not what its handoff describes`, {
      hint: `run 'git handoff resume ${task.name}' without --apply`,
    });
  }
  return applyWork(repository, work, fingerprint.branch);
}
