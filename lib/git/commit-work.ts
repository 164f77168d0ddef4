// Commits and merges in a worktree on behalf of a worker that may not run git itself. No hook runs and nothing is signed:
// either could wait for a person, and `land` makes the commits that reach the target.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, splitNul } from './git.js';
import { readLog } from './log.js';
import { committerSettings } from './merge.js';
import { pathLabel } from './paths.js';
import { type Repository, requireWorktree } from './repository.js';
import { hasConflicts } from './work-snapshot.js';

const TRAILER = 'Committed-by: git handoff run';

export async function commitAll(repository: Repository, subject: string): Promise<void> {
  const git = await unattended(repository);
  await git.bytes(['add', '--all']);
  const input = `${subject}\n\n${TRAILER}\n`;
  await git.bytes(['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'], { input });
}

/** Takes back the latest commits of `commitAll` after `base`, and keeps their changes in the working files. */
export async function uncommit({ git }: Repository, base: string): Promise<void> {
  const log = await readLog(git, ['--first-parent', 'HEAD', `^${base}`]);
  const kept = log.findIndex(({ parents, message }) => parents.length !== 1 || !message.includes(TRAILER));
  const oldest = (kept < 0 ? log : log.slice(0, kept)).at(-1);
  if (oldest) await git.bytes(['reset', '--quiet', `${oldest.commit}^`]);
}

/**
 * Merges a commit into a clean worktree. On a conflict it changes nothing, unless `markConflicts` is set: then it commits
 * the merge with git's markers in it, which a worker can resolve by editing alone, on any machine. Returns those paths.
 */
export async function mergeIn(
  repository: Repository,
  { commit, name }: { commit: string; name: string },
  markConflicts: boolean,
): Promise<string[]> {
  const git = await unattended(repository);
  const flags = ['--quiet', '--ff', '--commit', '--no-squash', '--no-autostash', '--no-verify-signatures'];
  const merged = await git.run(['merge', ...flags, '-m', `Merge ${name}`, commit], { network: true });
  if (merged.status === 0 || !(await hasConflicts(git))) return [];
  if (!markConflicts) {
    await git.bytes(['merge', '--abort']);
    return [];
  }
  const paths = splitNul(await git.bytes(['diff', '--name-only', '-z', '--diff-filter=U'])).map(pathLabel);
  const hasMarker = ['diff', '--name-only', '-z', '--no-textconv', `-G^>{7,} ${commit}`, 'HEAD', '--'];
  const marked = splitNul(await git.bytes(hasMarker)).map(pathLabel);
  const unmarked = paths.filter((path) => !marked.includes(path));
  if (unmarked.length > 0) {
    const file = `CONFLICTS-${commit.slice(0, 12)}.txt`;
    writeFileSync(join(requireWorktree(repository), file), standInMarker(commit, unmarked));
    await git.bytes(['add', '--force', '--', file]);
    paths.push(file);
  }
  await commitAll(repository, `Merge ${name}, with conflicts to resolve`);
  return paths;
}

/** git leaves no marker in a binary file, or in one that one side deleted. Without this, such a conflict would pass for resolved. */
function standInMarker(commit: string, paths: string[]): string {
  return `<<<<<<< HEAD
These conflict, and cannot hold markers: they are binary, or one side deleted or moved them.
${paths.map((path) => `  ${path}\n`).join('')}Each now has only one side's version. To see what the other side did: git log --stat ${commit} -- PATH
Keep, replace or delete each, and then delete this file.
>>>>>>> ${commit}
`;
}

/** The files of `commit` that still have a marker from one of its merges. A marker names the commit that was merged. */
export async function markedPaths(
  git: Git,
  base: string,
  commit: string,
  commits: { parents: string[] }[],
): Promise<string[]> {
  const merged = commits.flatMap(({ parents }) => parents.slice(1));
  if (merged.length === 0) return [];
  const args = [
    'diff-tree',
    '-r',
    '-z',
    '--name-only',
    '--no-textconv',
    `-G^>{7,} (${merged.join('|')})`,
    base,
    commit,
  ];
  return splitNul(await git.bytes(args, { network: true })).map(pathLabel);
}

async function unattended({ git, gitDir }: Repository): Promise<Git> {
  const { name, email } = (await committerSettings(git)).user;
  const settings = [`user.name=${name}`, `user.email=${email}`, 'commit.gpgSign=false', 'maintenance.auto=false'];
  return git.with([...settings, `core.hooksPath=${join(gitDir, 'no-hooks')}`].flatMap((each) => ['-c', each]));
}
