// Commits that a worker made on another branch or a detached HEAD, and then left.

import { readBranchesAsLeft } from '../../git/kept-refs.js';
import { type LoggedCommit, readLog } from '../../git/log.js';
import { changedPaths, mergeBase, mergeCommits } from '../../git/merge.js';
import { pathLabel } from '../../git/paths.js';
import { commitsMadeIn, type ReflogEntry, switchIn } from '../../git/reflog.js';
import type { Journal } from './journal.js';
import type { Work } from './work.js';

const COMMIT_ID = /^[0-9a-f]{40}$/;

export interface Place {
  /** Null for a detached HEAD. */
  branch: string | null;
  tip: string;
}

/** The branch that a run gives to commits that had none, so that they are safe, and can be given up by deleting it. */
export function rescueBranch(tip: string): string {
  return `handoff-left/${tip.slice(0, 12)}`;
}

/** The branches that HEAD has been on. */
export function branchesVisited({ branch }: Journal, moves: ReflogEntry[]): string[] {
  const names = moves.flatMap((move) => Object.values(switchIn(move) ?? {}));
  return [...new Set([...(branch ? [branch] : []), ...names.filter((name) => !COMMIT_ID.test(name))])];
}

export async function leftBehind(work: Work, journal: Journal): Promise<Place[]> {
  const { git, moves, head } = work;
  const own = commitsMadeIn(moves).add(journal.head);
  // HEAD leaves a branch only by a switch, or by a rebase that never returns.
  if (!moves.some((move) => switchIn(move) || move.action.includes('(start)'))) return [];
  const positions = [journal.head, ...moves.map(({ commit }) => commit)];
  const refs = await readBranchesAsLeft(git, work.gitDir);
  const found = new Map<string, Place>();
  const consider = async (branch: string | null, tip: string | undefined, leftAt: number): Promise<void> => {
    if (!tip || tip === head.commit || !own.has(tip)) return;
    const since = leftAt < 0 ? [] : moves.slice(leftAt).map(({ commit }) => commit);
    if (!(await isTakenIn(work, tip, since))) found.set(tip, { branch, tip });
  };
  for (const [index, move] of moves.entries()) {
    if (!COMMIT_ID.test(switchIn(move)?.from ?? '')) continue;
    const tip = positions[index] as string;
    if (!journal.reported.includes(tip)) await consider(null, tip, index);
    else await consider(rescueBranch(tip), refs.get(`refs/heads/${rescueBranch(tip)}`), index);
  }
  for (const branch of branchesVisited(journal, moves)) {
    const last = moves.findLastIndex((move) => Object.values(switchIn(move) ?? {}).includes(branch));
    const hasLeft = last >= 0 && switchIn(moves[last] as ReflogEntry)?.to !== branch;
    await consider(branch, refs.get(`refs/heads/${branch}`), hasLeft ? last : -1);
  }
  return [...found.values()];
}

/** Whether the commits were merged, picked or squashed into the work. What a worker then makes of them is its own decision. */
async function isTakenIn(work: Work, tip: string, laterPositions: string[]): Promise<boolean> {
  const { git, head, target } = work;
  const since = [...new Set([head.commit, ...laterPositions])];
  const missing = await readLog(git, ['--no-merges', tip, '--not', target.commit, ...since]);
  if (missing.length === 0 || (await werePicked(work, tip, missing, since))) return true;
  const merged = await mergeCommits(git, head.commit, tip).catch(() => undefined);
  return merged?.tree === head.tree && merged.conflicts.length === 0;
}

/** A commit that is picked keeps its date and its subject, however its conflicts were resolved. */
async function werePicked(
  { git, target, changes }: Work,
  tip: string,
  missing: LoggedCommit[],
  since: string[],
): Promise<boolean> {
  const signatureOf = ({ author, message }: LoggedCommit): string => `${author.date} ${message.split('\n')[0]}`;
  const copies = (await readLog(git, [...since, '--not', tip, target.commit])).map(signatureOf);
  for (const original of missing) {
    const index = copies.indexOf(signatureOf(original));
    if (index < 0) return false;
    copies.splice(index, 1);
  }
  // Two commits can share a second and a subject such as 'wip'.
  const paths = await changedPaths(git, (await mergeBase(git, tip, [target.commit])) ?? tip, tip);
  const touched = new Set(changes.map(({ path }) => pathLabel(path)));
  return paths.every((path) => touched.has(path));
}
