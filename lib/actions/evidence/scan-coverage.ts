// The repositories that a task's scan must cover. They are named by their paths from the main worktree, which mean the
// same in every worktree, and on every machine that lays its repositories out alike.
import { dirname, posix, relative, resolve } from 'node:path';
import { refused } from '../../errors.js';
import { openRepository, type Repository } from '../../git/repository.js';
import type { Task } from '../../model/state.js';
import { listOf } from '../../views/text.js';

export function requiredFolders(
  repository: Repository,
  { definition, scanRepositories = [] }: Task,
): string[] | undefined {
  const paths = definition.scan ? scanRepositories : [];
  return paths.length > 0 ? paths.map((path) => resolve(rootOf(repository), path)) : undefined;
}

/** The paths of the repositories that these folders belong to. */
export async function pathsOf(repository: Repository, cwd: string, folders: string[]): Promise<string[]> {
  const opened = folders.map((folder) => openRepository(resolve(cwd, folder), repository.git.env).catch(() => []));
  return (await Promise.all(opened))
    .flat()
    .map((each) => relative(rootOf(repository), rootOf(each)).replaceAll('\\', '/') || '.');
}

/** What the task's latest scan left out. */
export function uncovered({ definition, observations, scanRepositories = [], scanned }: Task): string[] {
  if (!definition.scan) return [];
  const covered = observations.some(({ envelope }) => envelope === scanned?.envelope) ? (scanned?.paths ?? []) : [];
  return scanRepositories.filter((path) => !covered.includes(posix.join(path.replaceAll('\\', '/'), '.')));
}

export function assertCovered(task: Task, verb = 'finish'): void {
  const missing = uncovered(task);
  if (missing.length === 0) return;
  throw refused('scan-incomplete', `cannot ${verb} '${task.name}': its scan did not cover ${listOf(missing)}`, {
    data: { task: task.name, repositories: missing },
    hint: `run: git handoff scan --task ${task.name}`,
  });
}

function rootOf({ commonDir }: Repository): string {
  return commonDir.endsWith('.git') ? dirname(commonDir) : commonDir;
}
