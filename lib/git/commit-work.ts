// Commits and merges in a worktree on behalf of a worker that may not run git itself. No hook runs and nothing is signed:
// either could wait for a person. The project's hooks judge the finished work as a whole, `land` makes the commits that
// reach the target, and `submit` signs those of a pull request.
import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, ignoring } from '../files.js';
import { type Git, splitNul } from './git.js';
import { withoutHooks } from './hooks.js';
import { readLog } from './log.js';
import { mayContinue } from './may-continue.js';
import { committerSettings, type Merge, type Person, writeCommit } from './merge.js';
import { readObjects } from './objects.js';
import { operationIn } from './operation.js';
import { type Repository, requireWorktree } from './repository.js';
import { nulSeparated, writeTree } from './work-snapshot.js';

export const RUN_TRAILER = 'Committed-by: git handoff run';
/** A step of a rebase that runs a command, which only the agent itself may start. */
const EXEC_STEP = /^\s*(exec|x)\s/m;
const MOST_STOPS = 20;

export function isRunsOwn({ message }: { message: string }): boolean {
  return message.includes(RUN_TRAILER);
}

/** Commits every file that git does not ignore. `changed` are those that differ from HEAD, which the index may be set to overlook. */
export async function commitAll(repository: Repository, subject: string, changed: Buffer[]): Promise<void> {
  const git = await unattended(repository);
  await stopOverlooking(git, changed);
  await git.bytes(['add', '--all', '--sparse']);
  const input = `${subject}\n\n${RUN_TRAILER}\n`;
  await git.bytes(['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'], { input });
}

/** `git add` passes over a file that is marked assume-unchanged or skip-worktree. */
async function stopOverlooking(git: Git, changed: Buffer[]): Promise<void> {
  const names = new Set(changed.map((path) => path.toString('latin1')));
  const marked = splitNul(await git.bytes(['ls-files', '-z', '-v']))
    .filter((row) => /[a-zS]/.test(row.toString('latin1', 0, 1)))
    .map((row) => row.subarray(2))
    .filter((path) => names.has(path.toString('latin1')));
  if (marked.length === 0) return;
  for (const flag of ['--no-assume-unchanged', '--no-skip-worktree'])
    await git.bytes(['update-index', flag, '-z', '--stdin'], { input: nulSeparated(marked) });
}

/** Takes back the latest commits of `commitAll` after `base`, and keeps their changes in the working files. */
export async function uncommit(repository: Repository, base: string): Promise<void> {
  const git = withoutHooks(repository);
  const log = await readLog(git, ['--first-parent', 'HEAD', `^${base}`]);
  const kept = log.findIndex((commit) => commit.parents.length !== 1 || !isRunsOwn(commit));
  const oldest = (kept < 0 ? log : log.slice(0, kept)).at(-1);
  if (oldest) await git.bytes(['reset', '--quiet', `${oldest.commit}^`]);
}

export interface Replacement extends Merge {
  parents: string[];
  message: string;
  /** Defaults to git's own user. */
  author?: Person;
}

/**
 * Moves a clean worktree to a new commit of a merge that was made in memory. Its conflicts are committed with git's markers,
 * which a worker can resolve by editing alone, on any machine. Returns the paths to resolve.
 */
export async function commitMerge(repository: Repository, merge: Replacement, theirs: string): Promise<string[]> {
  const git = withoutHooks(repository);
  await git.run(['update-index', '-q', '--refresh']);
  await git.bytes(['read-tree', '-m', '-u', '--no-recurse-submodules', 'HEAD', merge.tree], { network: true });
  const paths = [...merge.conflicts];
  const blobs = await readObjects(
    git,
    paths.map((path) => `${merge.tree}:${path}`),
  );
  const unmarked = paths.filter((_, index) => !/^>+ [0-9a-f]{40}/m.test(blobs[index]?.bytes.toString('latin1') ?? ''));
  if (unmarked.length > 0) {
    const file = `CONFLICTS-${theirs.slice(0, 12)}.txt`;
    const path = join(requireWorktree(repository), file);
    // The name can be foreseen, so a link to another file may be waiting there.
    rmSync(path, { recursive: true, force: true });
    writeFileSync(path, standInMarker(theirs, unmarked), { flag: 'wx' });
    await git.bytes(['add', '--force', '--sparse', '--', file]);
    paths.push(file);
  }
  await commitIndex(repository, merge);
  return paths;
}

/** Moves HEAD to a new commit of the index, with any parents. The reflog keeps the commit that it replaces. */
export async function commitIndex(
  repository: Repository,
  { parents, message, author }: Omit<Replacement, keyof Merge>,
): Promise<void> {
  const git = withoutHooks(repository);
  const [tree, { user }] = await Promise.all([writeTree(git), committerSettings(git)]);
  const commit = await writeCommit(git, { tree, parents, message, author: author ?? user, committer: user });
  await git.bytes(['update-ref', '-m', `commit: ${message.split('\n')[0]}`, 'HEAD', commit]);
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

/**
 * Takes an operation that has stopped halfway as far as it goes without a decision, as when a worker resolved a conflict and
 * had no editor to go on with. Returns the paths that are still in conflict. `git am` is left alone: nothing shows whether
 * its patch was applied by hand.
 */
export async function continueOperation(repository: Repository): Promise<string[]> {
  for (let stop = 0; stop < MOST_STOPS; stop++) {
    const unresolved = await stageResolved(repository);
    const operation = operationIn(repository);
    if (unresolved.length > 0 || !operation || operation === 'am') return unresolved;
    const steps = ifPresent(() => readFileSync(join(repository.gitDir, 'rebase-merge', 'git-rebase-todo'), 'utf8'));
    if (EXEC_STEP.test(steps ?? '') || !mayContinue(repository)) return [];
    const git = await unattended(repository);
    if (operation !== 'bisect') await git.bytes(['add', '--update']);
    const next = operation === 'bisect' ? 'reset' : '--continue';
    const { status } = await git.run([operation, next], { env: { GIT_EDITOR: ':' }, network: true });
    if (status !== 0) return stageResolved(repository);
  }
  return [];
}

/** Stages each conflicted text file that has been edited until it has no markers. Returns the other conflicted paths. */
async function stageResolved(repository: Repository): Promise<string[]> {
  const git = withoutHooks(repository);
  const sides = new Map<string, Map<string, string>>();
  for (const row of splitNul(await git.bytes(['ls-files', '-z', '--unmerged']))) {
    const [, oid = '', stage = '', path = ''] = /^\d+ (\w+) (\d)\t(.*)$/s.exec(row.toString()) ?? [];
    sides.set(path, (sides.get(path) ?? new Map()).set(stage, oid));
  }
  const unresolved: string[] = [];
  for (const [path, stages] of sides) {
    const file = join(requireWorktree(repository), path);
    const hasBothSides = stages.has('2') && stages.has('3');
    const isText = hasBothSides && ignoring([], () => lstatSync(file).isFile());
    const text = isText ? ignoring([], () => readFileSync(file, 'latin1')) : undefined;
    const isClear = text !== undefined && !/\0|^(<{3,}|>{3,}) /m.test(text);
    // Where git could not merge at all, it leaves our side as it was, so that is no sign of a decision.
    if (isClear && (await git.text(['hash-object', '--', path])) !== stages.get('2'))
      await git.bytes(['--literal-pathspecs', 'add', '--', path]);
    else unresolved.push(path);
  }
  return unresolved;
}

async function unattended(repository: Repository): Promise<Git> {
  const { name, email } = (await committerSettings(repository.git)).user;
  const settings = [`user.name=${name}`, `user.email=${email}`, 'commit.gpgSign=false', 'maintenance.auto=false'];
  return withoutHooks(repository).with(settings.flatMap((each) => ['-c', each]));
}
