// Copies the ignored files that `.worktreeinclude` names, such as `.env`, from the main worktree into a new one.
import { constants, cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { invalid } from '../errors.js';
import { readFileIfPresent } from '../files.js';
import { Git, splitNul } from '../git/git.js';
import { type Repository, requireWorktree } from '../git/repository.js';
import { withScratchFolder } from '../git/scratch.js';
import { locateWorktrees } from '../git/worktrees.js';
import { oneLine } from '../views/text.js';
import { decodeText } from '../workspace/input.js';

const INCLUDE_FILE = '.worktreeinclude';

/** Only what git ignores in `worktree` is copied, so no copy can be committed by accident. */
export async function copyIncluded(from: Repository, worktree: Repository, { overwrite = false } = {}): Promise<void> {
  const root = requireWorktree(worktree);
  const { source, named } = (await findIncluded(from, root)) ?? {};
  if (!source) return;
  const ignored = await worktree.git.run(['check-ignore', '-z', '--stdin'], { input: named });
  for (const path of splitNul(ignored.stdout).map(String)) {
    if (overwrite) rmSync(join(root, path), { recursive: true, force: true });
    else if (existsSync(join(root, path))) continue;
    const options = { recursive: true, verbatimSymlinks: true, force: false, mode: constants.COPYFILE_FICLONE };
    cpSync(join(source, path), join(root, path), options);
  }
}

/** Those of some paths that are this machine's own files, and copied into its worktrees. */
export async function includedAmong(
  worktree: Repository,
  paths: () => Promise<string[]> | string[],
): Promise<string[]> {
  const included = await findIncluded(worktree, requireWorktree(worktree));
  const own = new Set(included ? splitNul(included.named).map(String) : []);
  return own.size > 0 ? [...new Set(await paths())].filter((path) => own.has(path)) : [];
}

/** A change to .gitignore can expose such a file, and then `git add` takes it. */
export async function assertNoneIncluded(worktree: Repository, paths: () => Promise<string[]>): Promise<void> {
  const [path] = await includedAmong(worktree, paths);
  if (path === undefined) return;
  throw invalid('likely-secret', `cannot carry '${oneLine(path)}': ${INCLUDE_FILE} names it as this machine's own`, {
    data: { field: path, kind: 'a private file' },
    hint: "have git ignore it, and take it out of the index and any unpushed commit; to share it, add '--allow-secret'",
  });
}

async function findIncluded(from: Repository, root: string): Promise<{ source: string; named: Buffer } | undefined> {
  const source = (await locateWorktrees(from)).find(({ main }) => main)?.path ?? from.root;
  const patterns =
    source && (readFileIfPresent(join(source, INCLUDE_FILE)) ?? readFileIfPresent(join(root, INCLUDE_FILE)));
  if (!source || !patterns) return undefined;
  const named = await withScratchFolder((folder) => {
    const file = join(folder, 'patterns');
    writeFileSync(file, decodeText(patterns, INCLUDE_FILE));
    return new Git(source, from.git.env).bytes(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${file}`]);
  });
  return { source, named };
}
