// Who holds what, on which machine and in which worktree.
import { dirname, join, resolve } from 'node:path';
import { readFileIfPresent } from '../../files.js';
import type { FleetMember } from '../../generated/types.js';
import type { Repository } from '../../git/repository.js';
import { registeredWorktrees } from '../../git/worktrees.js';
import { type Context, worktreeId } from '../../ledger/context.js';
import type { Board } from '../../model/board.js';
import { hasExpired } from '../../model/state.js';

export function fleetOf({ repository, now }: Context, board: Board): FleetMember[] {
  let folders: Map<string | null, string> | undefined;
  return [...board.queue('claimed')].flatMap(({ name, claim, stage }) => {
    if (!claim || stage === 'landing') return [];
    const { holder, branch, renewedAt, activeAt } = claim;
    folders ??= foldersOf(repository);
    return {
      task: name,
      agent: holder.agent,
      machine: board.key(holder.key)?.name ?? holder.key,
      worktree: folders.get(holder.worktree) ?? null,
      branch,
      lastActive: activeAt ?? renewedAt,
      expired: hasExpired(claim, now().toISOString()),
    };
  });
}

/**
 * Each worktree's folder, by worktree id. It reads git's files, since starting git would double the time of `status`.
 */
function foldersOf(repository: Repository): Map<string | null, string> {
  const { commonDir, gitDir, root } = repository;
  const linked = registeredWorktrees(repository).map((name) => {
    const own = join(commonDir, 'worktrees', name);
    return [own, dirname(resolve(own, readFileIfPresent(join(own, 'gitdir'))?.toString().trim() ?? ''))];
  });
  const folders = [[commonDir, dirname(commonDir)], ...linked, [gitDir, root ?? commonDir]] as [string, string][];
  return new Map(
    folders.flatMap(([own, folder]) => {
      const id = worktreeId({ commonDir, gitDir: own });
      return id ? [[id, folder]] : [];
    }),
  );
}
