// Fills a private git folder from a real one. It borrows the real objects, read-only, and has its own copy of the rest.
import { cpSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { ifPresent, ignoring, readFileIfPresent } from '../../files.js';
import type { Environment } from '../../git/git.js';
import { type KeptRefs, readKeptRefs } from '../../git/kept-refs.js';
import { configText, privateSettings, readSettings, type Setting } from './config.js';
import { type RealGit, readRealRefs } from './real-git.js';
import {
  commitOfMove,
  digestOfState,
  OBJECT_ID,
  readOperation,
  readState,
  type State,
  stateFolder,
  textOf,
  writeFiles,
} from './state.js';

/** What must be remembered of a private git folder in order to take work in from it. It is kept out of the sandbox's reach. */
export interface Copy extends Omit<RealGit, 'env'> {
  /** The private git folder. */
  path: string;
  /** The one ref that the sandbox may move in the repository. */
  own: string | null;
  /** The real refs and HEAD's real reflog, when the copy was made. */
  refs: [string, string][];
  moves: string[];
  /** How many of the later moves have been taken in. */
  takenMoves: number;
  /** The digest of the state that was last taken in, or else of the first. */
  taken: string;
  /** HEAD's commit in that state. */
  commit: string | null;
}

/** Of git's own hooks, only those that judge or word a commit run inside. Other files in their folder may be their parts. */
const OTHER_HOOKS =
  /\.sample$|^(post-|pre-(?!commit|merge-commit)|applypatch-|update|reference-|push-to-|proc-|sendemail-|fsmonitor-|p4-)/;

/** Also returns the real folders that the copy reads. */
export async function makeCopy(real: RealGit, path: string): Promise<{ copy: Copy; readable: string[] }> {
  const { root, gitDir, commonDir } = real;
  const [settings, found] = await Promise.all([readSettings(real), readRealRefs(real)]);
  const kept = readKeptRefs(gitDir);
  const { head, refs } = withKept(found, kept);
  for (const folder of ['refs/heads', 'refs/tags', 'objects/pack', 'hooks', 'info'])
    mkdirSync(join(path, folder), { recursive: true });
  const lastStash = kept.stash.at(-1);
  const ids = [...refs].filter(([, value]) => OBJECT_ID.test(value));
  writeFiles(path, [
    ['HEAD', OBJECT_ID.test(head) ? `${head}\n` : `ref: ${head}\n`],
    ['packed-refs', textOf(ids.map(([name, id]) => `${id} ${name}`))],
    ...[...refs].filter(([, value]) => !OBJECT_ID.test(value)).map(([name, value]) => [name, `${value}\n`] as const),
    ['logs/HEAD', textOf(found.moves)],
    ...(lastStash ? [['refs/stash', `${commitOfMove(lastStash)}\n`] as const] : []),
    ...(lastStash ? [['logs/refs/stash', textOf(kept.stash)] as const] : []),
    ...readOperation(stateFolder(gitDir)),
    ['config', configText(copyNamedFiles(real, path, privateSettings(settings)))],
  ]);
  copyIndex(gitDir, path);
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) copyIfPresent(join(commonDir, name), path, name);
  const readable = lendObjects(real, path, new Map(settings).get('lfs.storage'));
  const copy: Copy = {
    root,
    gitDir,
    commonDir,
    path,
    own: kept.own ?? (found.head && !OBJECT_ID.test(found.head) ? found.head : null),
    refs: [...found.refs],
    moves: found.moves,
    takenMoves: 0,
    taken: digestOfState(readState(path, sharedIndexesIn(path))),
    commit: refs.get(head) ?? (OBJECT_ID.test(head) ? head : null),
  };
  return { copy, readable };
}

export function sharedIndexesIn(gitDir: string): string[] {
  return (ignoring([], () => readdirSync(gitDir)) ?? []).filter((name) => /^sharedindex\.[0-9a-f]{40}$/.test(name));
}

/** The real refs with the agent's own on top. Where a real one has moved meanwhile, that one counts. */
function withKept(found: Pick<State, 'head' | 'refs'>, kept: KeptRefs): { head: string; refs: Map<string, string> } {
  const refs = new Map(found.refs);
  for (const [name, { id, real }] of Object.entries(kept.refs)) {
    if ((found.refs.get(name) ?? null) !== real) continue;
    if (id) refs.set(name, id);
    else refs.delete(name);
  }
  const head = found.head ?? 'refs/heads/main';
  if (!kept.current || !OBJECT_ID.test(head) || found.refs.has(kept.current)) return { head, refs };
  return { head: kept.current, refs: refs.set(kept.current, head) };
}

function copyIndex(gitDir: string, path: string): void {
  for (const name of sharedIndexesIn(gitDir)) copyIfPresent(join(gitDir, name), path, name);
  ifPresent(() => {
    // git rehashes any file as new as the index, so the copy must be no newer than the original.
    const { atime, mtimeMs } = statSync(join(gitDir, 'index'));
    copyIfPresent(join(gitDir, 'index'), path, 'index');
    utimesSync(join(path, 'index'), atime, new Date(Math.floor(mtimeMs)));
  });
}

/** Copies the hooks, and the user's lists of ignored files and attributes, which may lie where the sandbox cannot read. */
function copyNamedFiles({ commonDir, env }: RealGit, path: string, settings: Setting[]): Setting[] {
  const values = new Map(settings);
  const userFolder = join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git');
  const places = [
    { key: 'core.hookspath', usual: join(commonDir, 'hooks'), name: 'hooks' },
    { key: 'core.excludesfile', usual: join(userFolder, 'ignore'), name: 'info/user-exclude' },
    { key: 'core.attributesfile', usual: join(userFolder, 'attributes'), name: 'info/user-attributes' },
  ];
  const named: Setting[] = [];
  for (const { key, usual, name } of places) {
    const source = expandHome(values.get(key) ?? usual, env);
    // A relative path leads into the worktree, inside as outside.
    if (!isAbsolute(source)) named.push([key, source]);
    else if (name === 'hooks') copyHooks(source, path);
    else if (copyIfPresent(source, path, name)) named.push([key, join(path, name)]);
  }
  return [...settings.filter(([key]) => places.every((place) => place.key !== key)), ...named];
}

function expandHome(path: string, { HOME = '' }: Environment): string {
  return path.startsWith('~/') ? join(HOME, path.slice(2)) : path;
}

function copyHooks(folder: string, path: string): void {
  const names = (ignoring([], () => readdirSync(folder)) ?? []).filter((name) => !OTHER_HOOKS.test(name));
  if (!names.some((name) => name.includes('commit'))) return;
  for (const name of names.filter((each) => each !== '.git')) copyIfPresent(join(folder, name), path, `hooks/${name}`);
}

function copyIfPresent(source: string, path: string, name: string): boolean {
  const stats = ignoring([], () => statSync(source));
  if (!stats?.isFile() && !stats?.isDirectory()) return false;
  cpSync(source, join(path, name), { recursive: true, dereference: true });
  return true;
}

/** Git LFS looks for large files in `lfs/objects` beside each folder of objects that git borrows. */
function lendObjects({ commonDir }: RealGit, path: string, lfsStorage = 'lfs'): string[] {
  const stores = withAlternates(join(commonDir, 'objects'));
  const largeFiles = resolve(commonDir, lfsStorage, 'objects');
  const alternates = stores.slice(0, 1);
  if (existsSync(largeFiles) && largeFiles !== join(commonDir, 'lfs', 'objects')) {
    for (const name of ['objects', 'lfs']) mkdirSync(join(path, 'borrowed', name), { recursive: true });
    symlinkSync(largeFiles, join(path, 'borrowed', 'lfs', 'objects'));
    alternates.push(join(path, 'borrowed', 'objects'));
  }
  writeFiles(path, [['objects/info/alternates', textOf(alternates)]]);
  return [...stores, largeFiles].filter((folder) => existsSync(folder));
}

/** A clone that was made with `--reference` or `--shared` borrows objects itself. */
function withAlternates(objects: string, depth = 0): string[] {
  const listed = depth < 5 ? readFileIfPresent(join(objects, 'info', 'alternates'))?.toString() : undefined;
  const others = (listed ?? '').split('\n').filter((line) => line && !line.startsWith('#'));
  return [objects, ...others.flatMap((other) => withAlternates(resolve(objects, other), depth + 1))];
}
