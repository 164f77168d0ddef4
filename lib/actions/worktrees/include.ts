// Copies the ignored files that `.worktreeinclude` names, such as `.env`, from the main worktree into a new one.
import { constants, cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFileIfPresent } from '../../files.js';
import { Git, splitNul } from '../../git/git.js';
import { type Repository, requireWorktree } from '../../git/repository.js';
import { withScratchFolder } from '../../git/scratch.js';
import { locateWorktrees } from '../../git/worktrees.js';
import { decodeText } from '../../workspace/input.js';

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

/** Those of a worktree's changes that are copies, and that git ignores no longer. */
export async function exposedCopies(worktree: Repository, changes: { path: string }[]): Promise<string[]> {
  const included = changes.length > 0 && (await findIncluded(worktree, requireWorktree(worktree)));
  const paths = new Set(included ? splitNul(included.named).map(String) : []);
  return changes.map(({ path }) => path).filter((path) => paths.has(path));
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
