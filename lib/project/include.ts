// The ignored files that `.worktreeinclude` names, such as `.env`, which go from the main worktree into each of ours.
import { constants, cpSync, existsSync, lstatSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ifPresent, readFileIfPresent } from '../files.js';
import { confinedOwnerOf } from '../git/confined.js';
import { Git, splitNul } from '../git/git.js';
import { readObjects } from '../git/objects.js';
import { worktreesAround } from '../git/on-disk.js';
import type { Repository } from '../git/repository.js';
import { withScratchFolder } from '../git/scratch.js';
import { locateWorktrees, registeredGitDir } from '../git/worktrees.js';
import { digestOf } from '../signing/canonical.js';
import { decodeText } from '../workspace/input.js';
import { findTarget } from './target.js';

export const INCLUDE_FILE = '.worktreeinclude';

export class Included {
  readonly paths: string[];
  /** The main worktree. */
  private readonly source: string;

  constructor(source: string, paths: string[]) {
    this.source = source;
    this.paths = paths;
  }

  /** Changes when one of the originals does. */
  get digest(): string {
    return digestOf(
      this.paths.map((path) => {
        const stats = ifPresent(() => lstatSync(join(this.source, path)));
        return `${path} ${stats?.size} ${stats?.mtimeMs}`;
      }),
    );
  }

  /** The files outside the checkout to which its copies of links may lead. */
  linkTargets(): string[] {
    return this.paths
      .map((path) => join(this.source, path))
      .filter((path) => ifPresent(() => lstatSync(path))?.isSymbolicLink())
      .map((link) => resolve(dirname(link), readlinkSync(link)));
  }

  /** Only what git ignores there is copied, so no copy can be committed by accident. A file that is there stays. */
  async copyTo(checkout: { git: Git; path: string }): Promise<void> {
    if (this.paths.length === 0) return;
    const input = this.paths.map((path) => `${path}\0`).join('');
    const { stdout } = await checkout.git.run(['check-ignore', '-z', '--stdin'], { input });
    const links: string[] = [];
    for (const path of splitNul(stdout).map(String)) {
      const from = join(this.source, path);
      const to = join(checkout.path, path);
      if (ifPresent(() => lstatSync(to))) continue;
      if (lstatSync(from).isSymbolicLink()) links.push(path);
      else cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    }
    for (const path of links) this.copyLink(path, checkout.path, links);
  }

  /** The copy leads to the checkout's own file if it has one, and otherwise to the very file that the original leads to. */
  private copyLink(path: string, root: string, links: string[]): void {
    const from = join(this.source, path);
    const to = join(root, path);
    const target = resolve(dirname(from), readlinkSync(from));
    const inner = relative(this.source, target);
    const isInside = inner.split(sep)[0] !== '..' && !isAbsolute(inner);
    const hasOwn = isInside && (existsSync(join(root, inner)) || links.includes(inner.replaceAll(sep, '/')));
    mkdirSync(dirname(to), { recursive: true });
    symlinkSync(hasOwn ? relative(dirname(from), target) || '.' : target, to);
  }
}

/**
 * The main worktree's own `.worktreeinclude` counts, or else the one in `root`. A confined program could name any of the
 * person's files there, so for its worktree the target's counts instead.
 */
export async function findIncluded(from: Repository, root: string): Promise<Included> {
  const source = await mainWorktreeOf(from, root);
  if (!source || isConfined(from, source)) return new Included(root, []);
  const patterns =
    readFileIfPresent(join(source, INCLUDE_FILE)) ??
    (isConfined(from, root) ? await patternsOfTarget(from) : readFileIfPresent(join(root, INCLUDE_FILE)));
  if (!patterns) return new Included(root, []);
  const named = await withScratchFolder((folder) => {
    const file = join(folder, 'patterns');
    writeFileSync(file, decodeText(patterns, INCLUDE_FILE));
    return new Git(source, from.git.env).bytes(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${file}`]);
  });
  // A pattern such as `.claude/` also matches the worktrees in that folder, whose files are other workers'.
  const isWorktree = (path: string): boolean => {
    const [found] = path.endsWith('/') ? worktreesAround(join(source, path)) : [];
    return found?.commonDir === from.commonDir;
  };
  const paths = splitNul(named).map(String);
  return new Included(
    source,
    paths.filter((path) => !isWorktree(path)),
  );
}

function isConfined(from: Repository, root: string): boolean {
  const gitDir = registeredGitDir(from, root);
  return gitDir !== undefined && confinedOwnerOf(gitDir) !== undefined;
}

async function patternsOfTarget(from: Repository): Promise<Buffer | undefined> {
  const target = await findTarget(from);
  const [file] = target ? await readObjects(from.git, [`${target.commit}:${INCLUDE_FILE}`]) : [];
  return file?.type === 'blob' ? file.bytes : undefined;
}

/** Null without asking git, where the usual layout shows that no worktree has the file. */
async function mainWorktreeOf(from: Repository, root: string): Promise<string | null> {
  const folders = [dirname(from.commonDir), from.root ?? root, root];
  if (basename(from.commonDir) === '.git' && !folders.some((each) => existsSync(join(each, INCLUDE_FILE)))) return null;
  return (await locateWorktrees(from)).find(({ main }) => main)?.path ?? from.root;
}
