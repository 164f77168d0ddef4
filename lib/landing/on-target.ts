// Whether the target has a change already: a person, a host or a lander that died may have merged it.
import type { Git } from '../git/git.js';
import { readLog } from '../git/log.js';
import { changedPaths, mergeInto } from '../git/merge.js';
import type { CodeCommit } from '../git/revisions.js';
import type { Submission } from '../model/state.js';
import { addsNothing, type Change } from '../project/change.js';

/** How far back a change that someone else merged is looked for. */
const SEARCHED_COMMITS = 50;

/** The commit by which the target came to hold the change. It goes by trees, since hosts rewrite commits and their messages. */
export async function findOnTarget(
  git: Git,
  target: CodeCommit,
  change: Change,
  { base, tip }: Submission,
  isNews: boolean,
): Promise<string | undefined> {
  if (change.commits.length === 0 && change.underlying.length === 0) return change.commit;
  const paths = await changedPaths(git, base, change.commit);
  const range = ['--ignore-missing', '--first-parent', `--max-count=${SEARCHED_COMMITS}`, target.commit, `^${tip}`];
  const since = (await readLog(git, range, filterBy(paths))).reverse();
  for (const candidate of isNews ? since : [...since, target])
    if (await addsNothing(git, change, candidate)) return candidate.commit;
  return undefined;
}

/** Whether the target lacks the change now, and some commit since `found` had none of it left. */
export async function wasUndone(
  git: Git,
  target: CodeCommit,
  { base, commit }: Submission,
  found: string,
): Promise<boolean> {
  const paths = found === target.commit ? [] : await changedPaths(git, base, commit);
  if (paths.length === 0) return false;
  // The base is given, as git would see nothing to merge in a commit that the target descends from.
  const wouldChange = async ({ tree }: CodeCommit): Promise<string[] | undefined> => {
    const merged = await mergeInto(git, tree, [base], commit);
    return merged.conflicts.length > 0 ? undefined : changedPaths(git, tree, merged.tree);
  };
  const coversAll = (changed: string[] | undefined): boolean => {
    const again = new Set(changed);
    return paths.every((path) => again.has(path));
  };
  const now = await wouldChange(target);
  if (now?.length === 0) return false;
  if (coversAll(now)) return true;
  const range = ['--ancestry-path', `--max-count=${SEARCHED_COMMITS}`, target.commit, `^${found}`];
  for (const later of await readLog(git, range, filterBy(paths))) if (coversAll(await wouldChange(later))) return true;
  return false;
}

/** Too many paths would not fit a command line, and then every commit is looked at. */
function filterBy(paths: string[]): string[] {
  return paths.length > SEARCHED_COMMITS ? [] : paths;
}
