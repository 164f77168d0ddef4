// The files of a checkout that git does not track: which there are, whether they have changed, and their removal.
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, ignoring, removeTree } from '../files.js';
import { Git, splitNul } from '../git/git.js';
import type { Checkout } from './checkout.js';

/** A path from the checkout's root, with one character for each byte, since a name need not be UTF-8. */
export type RawPath = string;

/** What each file and folder was like at one moment. */
export type Inventory = Map<RawPath, string>;

export interface Difference {
  /** The topmost paths that the inventory lacks. */
  added: RawPath[];
  /** The files of the inventory that were changed or removed. */
  altered: RawPath[];
}

export interface Selection {
  /** Patterns, as in .gitignore, of paths to pass over. */
  keep: string[];
  /** Also pass over what git does not ignore, which in an agent's worktree is its uncommitted work. */
  onlyIgnored?: boolean;
}

const FOLDER = 'folder';

export class UntrackedFiles {
  private readonly root: string;
  private readonly topmost: RawPath[];
  private readonly kept: Set<RawPath>;
  /** The folders above the kept paths. Each must be looked into, and never taken as a whole. */
  private readonly aboveKept: Set<RawPath>;

  private constructor(root: string, topmost: RawPath[], kept: RawPath[]) {
    this.root = root;
    this.topmost = topmost;
    this.kept = new Set(kept);
    this.aboveKept = new Set(kept.flatMap(foldersAbove));
  }

  static async of(checkout: Checkout, { keep, onlyIgnored }: Selection): Promise<UntrackedFiles> {
    const flags = onlyIgnored ? ['--ignored', '--exclude-standard'] : [];
    const [own, kept, submodules] = await Promise.all([
      listOthers(checkout.git, flags),
      keep.length > 0 ? listOthers(checkout.git, ['--ignored', ...keep.map((each) => `--exclude=${each}`)]) : [],
      checkout.submodules(),
    ]);
    for (const folder of submodules) {
      const inner = await listOthers(new Git(join(checkout.path, folder), checkout.git.env), flags);
      for (const path of inner) own.push(`${toRaw(folder)}/${path}`);
    }
    // git lists a folder that holds only ignored files, and then those files too.
    const listed = new Set(own);
    const topmost = own.filter((path) => !foldersAbove(path).some((folder) => listed.has(folder)));
    return new UntrackedFiles(checkout.path, topmost, kept);
  }

  inventory(): Inventory {
    const inventory: Inventory = new Map();
    this.walk((path, signature) => inventory.set(path, signature).size > 0);
    return inventory;
  }

  compareWith(inventory: Inventory): Difference {
    const added: RawPath[] = [];
    const unchanged = new Set<RawPath>();
    this.walk((path, signature) => {
      if (inventory.get(path) === signature) unchanged.add(path);
      if (inventory.has(path) || this.aboveKept.has(path)) return true;
      added.push(path);
      return false;
    });
    const altered = [...inventory].filter(([path, signature]) => signature !== FOLDER && !unchanged.has(path));
    return { added, altered: altered.map(([path]) => path) };
  }

  remove(paths: RawPath[]): void {
    for (const path of paths) removeTree(onDisk(this.root, path));
  }

  /** `visit` says whether to look into a folder. No link is followed. */
  private walk(visit: (path: RawPath, signature: string) => boolean): void {
    const pending = [...this.topmost];
    for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
      const location = onDisk(this.root, path);
      const stats = this.kept.has(path) ? undefined : ifPresent(() => lstatSync(location));
      if (!stats || !visit(path, signatureOf(stats)) || !stats.isDirectory()) continue;
      const names = ignoring(['EACCES'], () => readdirSync(location, 'latin1')) ?? [];
      for (const name of names) pending.push(`${path}/${name}`);
    }
  }
}

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(root)}/${path}`, 'latin1');
}

export function toRaw(path: string): RawPath {
  return Buffer.from(path).toString('latin1');
}

export function fromRaw(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

/** `a` and `a/b`, for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The change time is left out, as it moves whenever pnpm or uv links the same file into another project. */
function signatureOf(stats: Stats): string {
  return stats.isDirectory() ? FOLDER : `${stats.mode} ${stats.size} ${stats.mtimeMs}`;
}

async function listOthers(git: Git, flags: string[]): Promise<RawPath[]> {
  const listing = await git.bytes(['ls-files', '-z', '--others', '--directory', ...flags]);
  return splitNul(listing).map((path) => path.toString('latin1').replace(/\/$/, ''));
}
