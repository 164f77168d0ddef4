// Makes harmless the repositories that a confined program has left inside a worktree. Git goes into a nested repository by
// itself, even for `git status`, and then runs whatever that one's config names. Their commits and files are left alone.
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  cpSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { ifPresent, ignoring } from '../../files.js';
import { sandboxFolder } from '../../git/confined.js';
import { realPath } from '../../git/paths.js';
import { configText, type Setting } from './config.js';
import { type RealGit, submodulesOf } from './real-git.js';
import { stateFolder } from './state.js';

/** The settings that a nested repository keeps. None of them names a program or another file. */
const HARMLESS = [
  /core\.(repositoryformatversion|filemode|bare|logallrefupdates|symlinks|ignorecase|precomposeunicode|autocrlf|eol)/,
  /core\.sparsecheckout(cone)?|extensions\.(objectformat|refstorage)|user\.(name|email)/,
  /remote\..*\.(url|fetch|tagopt)|branch\..*\.(remote|merge)|submodule\.(.*\.)?(url|active)|lfs\.repositoryformatversion/,
];
const IS_HARMLESS = new RegExp(`^(${HARMLESS.map(({ source }) => source).join('|')})$`);
/** What else in a git folder can name a program, or lead git to another config. */
const ACTIVE_PARTS = ['commondir', 'config.worktree', 'hooks'];

/** A name need not be UTF-8, so paths are bytes. */
const SEPARATOR = Buffer.from(sep);

/** Call it only while nothing runs there. What it takes out is moved to a folder in the real git folder. */
export function disarmNested(worktree: RealGit, submodules: Pick<RealGit, 'root' | 'gitDir'>[]): void {
  const aside = (path: string | Buffer): void => setAside(worktree.gitDir, path);
  for (const { root, gitDir } of [worktree, ...submodules]) pointAt(root, gitDir, aside);
  const real = new Set([worktree, ...submodulesOf(worktree)].filter(leadsHome).map(({ root }) => root));
  // The inner come first, as a submodule's git folder lies in that of the repository around it.
  for (const entry of findGitEntries(Buffer.from(worktree.root)).reverse()) {
    const path = entry.toString();
    if (real.has(dirname(path)) && basename(path) === '.git') continue;
    if (!Buffer.from(path).equals(entry)) aside(entry);
    else if (lstatSync(path).isDirectory()) disarm(path, aside);
    else if (!isSibling(worktree, path)) embed(worktree, path, aside);
  }
}

/** Makes `.git` the usual file. It is written in place where it can be, as a sandbox may have it mounted. */
export function pointAt(root: string, gitDir: string, aside: (path: string) => void): void {
  if (ignoring([], () => realPath(root)) !== root || !lstatSync(root).isDirectory()) return;
  const path = join(root, '.git');
  if (targetOf(path) === gitDir) return;
  const stats = ifPresent(() => lstatSync(path));
  if (stats && !(stats.isFile() && stats.nlink === 1 && stats.mode & 0o200)) aside(path);
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW);
  try {
    writeFileSync(fd, `gitdir: ${gitDir}\n`);
  } finally {
    closeSync(fd);
  }
}

export function setAside(gitDir: string, path: string | Buffer): void {
  const folder = sandboxFolder(gitDir, 'set-aside');
  mkdirSync(folder, { recursive: true });
  move(path, join(folder, `${basename(path.toString())}-${randomUUID()}`));
}

function leadsHome({ root, gitDir }: RealGit): boolean {
  return targetOf(join(root, '.git')) === gitDir;
}

/** Where a `.git` file leads. Undefined for a link, and for any but the plain form, which git might read otherwise. */
function targetOf(path: string): string | undefined {
  if ((ifPresent(() => lstatSync(path))?.size ?? 0) > 8192) return undefined;
  const text = stateFolder(dirname(path)).read(basename(path))?.toString();
  const named = /^gitdir: ((?:\.\.\/)*(?:(?!\.\.\/)[^\p{Cc}])+)\n?$/u.exec(text ?? '')?.[1];
  const target = named && resolve(dirname(path), named);
  return target && ignoring([], () => realPath(target)) === target ? target : undefined;
}

/** Every entry that git could take for `.git`, the outer first. It also removes FIFOs on which git would wait for ever. */
function findGitEntries(root: Buffer): Buffer[] {
  const found: Buffer[] = [];
  const pending = [{ folder: root, isInGit: false }];
  for (const { folder, isInGit } of pending) {
    for (const entry of entriesOf(folder)) {
      const name = entry.name.toString('latin1').toLowerCase();
      if (entry.isFile() && name !== '.git') continue;
      const path = Buffer.concat([folder, SEPARATOR, entry.name]);
      if (entry.isFIFO() && (isInGit || name.startsWith('.git') || name === '.lfsconfig')) rmSync(path);
      else if (name === '.git') found.push(path);
      if (entry.isDirectory()) pending.push({ folder: path, isInGit: isInGit || name === '.git' });
    }
  }
  return found;
}

/** A folder that can be entered but not listed is opened up. One that cannot be entered is closed to git too. */
function entriesOf(folder: Buffer): Dirent<Buffer>[] {
  if (!ignoring(['EACCES', 'ENOENT'], () => accessSync(folder, constants.X_OK) ?? true)) return [];
  const list = (): Dirent<Buffer>[] => readdirSync(folder, { withFileTypes: true, encoding: 'buffer' });
  const entries = ignoring(['EACCES', 'ENOENT'], list);
  if (entries) return entries;
  ifPresent(() => chmodSync(folder, 0o700));
  return ifPresent(list) ?? [];
}

/** Another worktree of the repository, which a person may keep inside their own. */
function isSibling({ commonDir }: RealGit, path: string): boolean {
  const target = targetOf(path);
  if (!target || dirname(target) !== join(commonDir, 'worktrees')) return false;
  return resolve(target, stateFolder(target).read('gitdir')?.toString().trim() ?? '') === path;
}

/** A repository that the sandbox made moves into its own worktree. A `.git` that leads anywhere else is taken out. */
function embed({ root, gitDir }: RealGit, path: string, aside: (path: string) => void): void {
  const target = targetOf(path);
  aside(path);
  if (!target?.includes(`${sep}modules${sep}`) || !lstatSync(target).isDirectory()) return;
  const isPrivate = target.startsWith(sandboxFolder(gitDir, 'open') + sep) && !/[\\/]git$/.test(target);
  if (!isPrivate && !(target.startsWith(root + sep) && !path.startsWith(target + sep))) return;
  move(target, path);
  disarm(path, aside);
}

function disarm(gitDir: string, aside: (path: string) => void): void {
  for (const folder of [dirname(gitDir), gitDir])
    if ((lstatSync(folder).mode & 0o700) !== 0o700) chmodSync(folder, 0o700);
  const has = (name: string): boolean => ifPresent(() => lstatSync(join(gitDir, name))) !== undefined;
  const hasOnlySamples = (): boolean =>
    lstatSync(join(gitDir, 'hooks')).isDirectory() &&
    ignoring([], () => readdirSync(join(gitDir, 'hooks')))?.every((name) => name.endsWith('.sample')) === true;
  for (const name of ACTIVE_PARTS.filter(has)) if (name !== 'hooks' || !hasOnlySamples()) aside(join(gitDir, name));
  if (!has('config')) return;
  const isSmall = lstatSync(join(gitDir, 'config')).size < 1024 * 1024;
  const text = isSmall ? stateFolder(gitDir).read('config')?.toString() : undefined;
  const { settings, isAll } = harmlessIn(text ?? '');
  if (text !== undefined && isAll) return;
  aside(join(gitDir, 'config'));
  writeFileSync(join(gitDir, 'config'), configText(settings), { flag: 'wx' });
}

/** Only lines of the plain form that git itself writes are understood. `isAll` says that there is nothing else. */
export function harmlessIn(config: string): { settings: Setting[]; isAll: boolean } {
  const settings: Setting[] = [];
  let isAll = true;
  let prefix = '';
  for (const line of config.split('\n').filter(Boolean)) {
    const [, section, subsection] = /^\[([a-z]+)(?: "([^"\\\p{Cc}]*)")?\]$/u.exec(line) ?? [];
    const [, name, , value] = /^\t([a-zA-Z]+) = ("?)([^"\\\p{Cc}]*)\2$/u.exec(line) ?? [];
    const key = `${prefix}.${name?.toLowerCase()}`;
    if (section) prefix = subsection === undefined ? section : `${section}.${subsection}`;
    else if (value !== undefined && IS_HARMLESS.test(key)) settings.push([key, value]);
    else isAll = false;
  }
  return { settings, isAll };
}

function move(from: string | Buffer, to: string): void {
  const rename = (): true => renameSync(from, to) ?? true;
  if (ignoring(['EACCES', 'EXDEV'], rename)) return;
  const path = Buffer.from(from);
  chmodSync(path.subarray(0, path.lastIndexOf(SEPARATOR)), 0o700);
  if (lstatSync(from).isDirectory()) chmodSync(from, 0o700);
  if (ignoring(['EXDEV'], rename)) return;
  ignoring([], () => cpSync(from.toString(), to, { recursive: true, verbatimSymlinks: true }));
  rmSync(from, { recursive: true, force: true });
}
