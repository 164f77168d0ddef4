// Gathers what `decide` needs to know of committed work. It changes nothing.
import { splitNul } from '../../git/git.js';
import { strayRepositories, unpushedSubmodules } from '../../git/gitlinks.js';
import { diffTrees } from '../../git/history.js';
import { withoutHooks } from '../../git/hooks.js';
import { pathsEverWritten } from '../../git/listing.js';
import { operationIn } from '../../git/operation.js';
import { pathLabel } from '../../git/paths.js';
import { type ReflogEntry, readReflog } from '../../git/reflog.js';
import type { Repository } from '../../git/repository.js';
import type { CodeCommit } from '../../git/revisions.js';
import type { Board } from '../../model/board.js';
import type { Task } from '../../model/state.js';
import type { Change } from '../../project/change.js';
import type { Target } from '../../project/target.js';
import { shortId } from '../../views/text.js';
import type { Facts } from './flaws.js';
import { ignoredSource } from './ignored-source.js';
import type { Journal } from './journal.js';
import { leftBehind, type Place } from './left-behind.js';
import { outwardLinks } from './links.js';
import { litterAmong } from './litter.js';
import { MARKER_SEARCH, markedPaths } from './markers.js';
import { stashFacts } from './stashes.js';
import { droppedCommits, formerCommits, ownCommitsOnTarget } from './target-moves.js';
import { type Undoing, undoingIn } from './undone.js';
import type { Work } from './work.js';

/** The facts, with what is needed to mend them. */
export interface Findings {
  facts: Facts;
  dropped: string[];
  undoing?: Undoing;
  leftBehind: Place[];
}

export async function readMoves({ git }: Repository, journal: Journal | undefined): Promise<ReflogEntry[]> {
  return journal ? (await readReflog(git, 'HEAD')).slice(journal.reflogLength) : [];
}

export async function readWork(
  repository: Repository,
  journal: Journal | undefined,
  known: { head: CodeCommit; target: Target; change: Change; base: string },
): Promise<Work> {
  const git = withoutHooks(repository);
  const { head, base, target } = known;
  const baseTree = base === target.commit ? target.tree : await git.text(['rev-parse', `${base}^{tree}`]);
  const [moves, [changes = []]] = await Promise.all([
    readMoves(repository, journal),
    baseTree === head.tree ? [] : diffTrees(git, [[baseTree, head.tree]]),
  ]);
  return { ...known, git, gitDir: repository.gitDir, changes, journal, moves };
}

/** What no submission may have, whoever makes it. */
export async function basicFacts(repository: Repository, work: Work): Promise<Facts> {
  const { git, head, base, changes, change, journal } = work;
  const operation = operationIn(repository);
  const commits = change.commits.flatMap(({ commit, parents }) => [commit, ...parents]);
  const conflicts = journal?.conflicts ?? [];
  return {
    operation: operation ? [operation] : [],
    markers: await markedPaths(git, { base, commit: head.commit, changes, commits, conflicts }),
    strayRepositories: await strayRepositories(git, changes, head.commit),
  };
}

/** Whether the work is out of step with the target. */
export async function targetFindings(work: Work, board: Board, task: Task): Promise<Findings> {
  const { journal } = work;
  const former = await formerCommits(work, board, task);
  const dropped = droppedCommits(work, former);
  const found = journal && (await undoingIn(work, journal, former));
  const undoing = found === 'absorbed' ? undefined : found;
  const facts: Facts = {
    broughtBack: dropped.map(shortId),
    undone: undoing?.paths,
    absorbed: journal && found === 'absorbed' ? [shortId(journal.base)] : [],
  };
  return { facts, dropped, undoing, leftBehind: [] };
}

/** All that is asked of work that was made under a run. `landsEachCommit` is false where it will be squashed. */
export async function allFindings(
  repository: Repository,
  work: Work,
  { board, task, landsEachCommit }: { board: Board; task: Task; landsEachCommit: boolean },
): Promise<Findings> {
  const { git, target, changes, journal, moves } = work;
  const findings = await targetFindings(work, board, task);
  const added = changes.filter(({ before }) => !before).map(({ path }) => String(path));
  const places = journal ? await leftBehind(work, journal) : [];
  const facts: Facts = {
    ...findings.facts,
    ...(await basicFacts(repository, work)),
    litter: await litterAmong(git, added, target.commit, textOf(task)),
    untidyHistory: landsEachCommit ? await untidyPaths(work, task) : [],
    links: await outwardLinks(git, changes),
    submodules: await unpushedSubmodules(git, changes),
    leftBehind: places.map(({ branch, tip }) => branch ?? `a detached HEAD at ${shortId(tip)}`),
    ...(journal && {
      ...(await stashFacts(work, journal)),
      movedTarget: (await ownCommitsOnTarget(git, target, journal, moves)).map(shortId),
      ignoredSource: await ignoredSource(git, journal),
    }),
  };
  return { ...findings, facts, leftBehind: places };
}

export function textOf({ definition }: Task): string {
  return `${definition.title}\n${definition.body}`;
}

/** The paths where a commit of the work has litter or markers that a later one takes out. */
async function untidyPaths({ git, head, base, change, changes, target }: Work, task: Task): Promise<string[]> {
  const commits = change.commits.filter(({ parents }) => parents.length === 1).map(({ commit }) => commit);
  if (change.commits.length < 2) return [];
  const kept = new Set(changes.map(({ path }) => String(path)));
  const written = await pathsEverWritten(git, [head.commit, `^${base}`]);
  const litter = await litterAmong(
    git,
    written.filter((path) => !kept.has(path)),
    target.commit,
    textOf(task),
  );
  const search = ['diff-tree', '--stdin', '-r', '-z', '--no-commit-id', '--name-only', ...MARKER_SEARCH];
  const touched = splitNul(await git.bytes(search, { input: `${commits.join('\n')}\n` })).map(pathLabel);
  const putInAndTakenOut = touched.filter((path, index) => touched.indexOf(path) < index);
  return [...new Set([...litter, ...putInAndTakenOut])];
}
