// `doctor`'s verdict on the pre-push hook. Each worktree is judged, as core.hooksPath can lead elsewhere in each.
import type { DoctorCheck } from '../generated/types.js';
import { Git } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { locateWorktrees } from '../git/worktrees.js';
import { ok, warn } from '../views/doctor-checks.js';
import { hookRoute } from './hook-route.js';
import { isScriptCurrent } from './push-hook.js';

const NAME = 'push hook';

/** `fix` is the advice to give where `doctor --fix` can mend the hook. */
export async function checkPushHook(repository: Repository, fix: string): Promise<DoctorCheck[]> {
  const { commonDir, git } = repository;
  const others = (await locateWorktrees(repository)).filter(({ gitDir }) => gitDir && gitDir !== repository.gitDir);
  const checks: DoctorCheck[] = [];
  const remedies = new Set<string>();
  for (const each of [git, ...others.map(({ path }) => new Git(path, git.env))]) {
    const route = await hookRoute({ commonDir, git: each });
    if (route.state === 'runs') continue;
    const remedy = route.state === 'manual' ? route.instruction : fix;
    // Worktrees that share a hook have the same remedy, so they get one warning.
    if (remedies.has(remedy)) continue;
    remedies.add(remedy);
    const where = each === git ? '' : ` in the worktree '${each.cwd}'`;
    checks.push(
      warn(NAME, `the pre-push hook is not installed${where}`, remedy === fix && where ? `${fix} there` : remedy),
    );
  }
  if (checks.length > 0) return checks;
  return [
    isScriptCurrent(repository)
      ? ok(NAME, "'git push' checks and carries the store")
      : warn(NAME, 'the pre-push hook is out of date', fix),
  ];
}
