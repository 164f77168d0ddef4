import type { BranchScan, ScannedRepository, ScanProblem, ScanReport, TaskInWorktree } from '../generated/types.js';
import { table } from './table.js';
import { lines, listOf, oneLine, plural } from './text.js';

const PROBLEMS: Record<ScanProblem['code'], string> = {
  'repository-missing': 'there is no such folder',
  'repository-unreadable': 'it cannot be read as a repository',
  'repository-changed': 'a worktree was added or removed during the scan; scan again',
  'not-a-root': 'it is not the root of a repository',
  'worktree-missing': "its folder is gone; if that is for good, run 'git worktree prune'",
  'worktree-unreadable': 'it cannot be read in full',
  'worktree-changed': 'it changed during the scan; scan again',
  timeout: 'git did not answer in time; raise --timeout',
};

export function scanText(report: ScanReport): string {
  const { repositories, overlaps, coverage } = report;
  const within = (repository: string): string[] => (repositories.length > 1 ? [`${repository}:`] : []);
  const section = (heading: string, rows: string[][]): string | false =>
    rows.length > 0 && `${heading}\n${table(rows, '  ')}\n`;
  return lines(
    ...repositories.map((repository) => section(`Worktrees of ${repository.name}`, worktreeRows(repository))),
    section(
      'Dirty in more than one worktree',
      (overlaps ?? []).map(({ repository, path, worktrees }) => [
        ...within(repository),
        path.label,
        worktrees.join(', '),
      ]),
    ),
    section(
      'Not covered',
      coverage.problems.map(({ code, repository, worktree }) => [
        [...(worktree === null ? [] : within(repository)), worktree ?? repository].join(' '),
        code,
        PROBLEMS[code],
      ]),
    ),
    verdict(report),
  );
}

function worktreeRows({ worktrees }: ScannedRepository): string[][] {
  return (worktrees ?? []).map(({ name, branch, dirty, tasks }) => [
    name,
    branch ?? '(detached)',
    dirty === null ? 'not seen' : dirty.length === 0 ? 'clean' : `${dirty.length} dirty`,
    tasks?.map(describeTask).join(', ') ?? '',
  ]);
}

function describeTask({ id, state, agent }: TaskInWorktree): string {
  return `'${id}' ${state === 'claimed' ? 'held by' : 'waits for'} ${oneLine(agent ?? 'anyone', 40)}`;
}

function verdict({ coverage: { status }, overlaps }: ScanReport): string {
  if (overlaps === null) return 'Coverage is unavailable: nothing could be observed.';
  const found = plural(overlaps.length, 'overlapping path');
  if (status === 'complete') return `Coverage is complete: ${overlaps.length === 0 ? 'no overlap' : found}.`;
  return `Coverage is partial: ${overlaps.length === 0 ? 'overlap cannot be ruled out' : `at least ${found}`}.`;
}

export function branchScanText({ conflicts, unseen }: BranchScan): string {
  const rows = conflicts.map(({ tasks, target, paths }) => [
    [...tasks, target ?? []].flat().join(' and '),
    listOf(paths),
  ]);
  return lines(
    rows.length > 0 ? `\nCommitted work that conflicts\n${table(rows, '  ')}` : 'No committed work conflicts.',
    unseen.length > 0 && `Not compared, as this clone lacks their commits: ${listOf(unseen)}.`,
  );
}
