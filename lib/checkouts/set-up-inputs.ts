// What the set-up commands read. While that is unchanged, so is what they would install.
import { lstatSync, lutimesSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ignoring } from '../files.js';
import type { CommandLine } from '../generated/types.js';
import { realPath } from '../git/paths.js';
import { digestOf } from '../signing/canonical.js';
import { foldersAbove } from './untracked.js';

/** The blob at each path of a commit. */
export type Files = Map<string, string>;

/** The files by which package managers decide what to install. They count even if they are new, and so were never read. */
const MANIFESTS = [
  /[^/]*[.-]lock(b|file|\.json|\.ya?ml)?/,
  /package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|patches\/.*\.patch/,
  /requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml/,
  /go\.(mod|sum|work)|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pom\.xml|[^/]*\.(gradle(\.kts)?|csproj)/,
  /Makefile|justfile|\.gitmodules/,
];
const MANIFEST = new RegExp(`(^|/)(${MANIFESTS.map(({ source }) => source).join('|')})$`);

/**
 * A digest of all that decides the set-up's result: its commands, the manifests, the files that it names, and the `read`
 * paths. A folder among those ends in a slash, and counts by the names in it.
 */
export function digestOfInputs(files: Files, commands: CommandLine[], read: string[] = []): string {
  const paths = new Set([...namedBy(commands), ...read]);
  const contents = [...files].filter(([path]) => MANIFEST.test(path) || paths.has(path));
  const entries = new Set([...files.keys()].flatMap((path) => [path, ...foldersAbove(path)]));
  const listed = [...entries].filter((path) => paths.has(`${posix.dirname(path)}/`));
  return digestOf({ commands, contents, listed });
}

/**
 * Starts to watch the tracked files of a checkout, and returns a function that says which have been read since. It goes
 * by their access times. Where those cannot tell, as inside a submodule or on a disk that keeps none, all counts as read.
 */
export function watchReads(root: string, files: Files, commands: CommandLine[]): () => string[] {
  const folders = new Set(['.', ...[...files.keys()].flatMap(foldersAbove)]);
  if (!keepsAccessTimes(root)) return () => [...files.keys(), ...[...folders].map((folder) => `${folder}/`)];
  // A link in a folder's place could lead to anyone's files, whose times must stay as they are.
  const realRoot = realPath(root);
  const isOwn = (folder: string): boolean =>
    ignoring([], () => realPath(join(root, folder))) === join(realRoot, folder);
  const ownFolders = new Set([...folders].filter(isOwn));
  const paths = [...files.keys(), ...folders].filter((path) => ownFolders.has(posix.dirname(path)));
  const before = new Map(paths.map((path) => [path, primeAccessTime(join(root, path))]));
  const wasRead = (path: string): boolean =>
    ignoring([], () => lstatSync(join(root, path)).atimeMs) !== before.get(path);
  const submodules = [...files.keys()].filter((path) => ignoring([], () => lstatSync(join(root, path)).isDirectory()));
  return () => {
    const named = namedBy(commands);
    const sources = [...files.keys()].filter((path) => !MANIFEST.test(path) && !named.has(path) && wasRead(path));
    // Package managers list folders in search of manifests. A new file matters only where the set-up went on to read others.
    const searched = new Set(sources.flatMap((path) => ['.', ...foldersAbove(path)]));
    return [...submodules, ...sources, ...[...searched].filter(wasRead).map((folder) => `${folder}/`)];
  };
}

/** Tries it on the `.git` file, which each of our checkouts has. */
function keepsAccessTimes(root: string): boolean {
  const path = join(root, '.git');
  const recordsRead = (): boolean => {
    const stats = lstatSync(path);
    if (!stats.isFile()) return false;
    lutimesSync(path, 0, stats.mtimeMs / 1000);
    readFileSync(path);
    return lstatSync(path).atimeMs > 0;
  };
  return ignoring([], recordsRead) ?? false;
}

/** Most systems record a read only while the access time is no later than the last change. Returns the access time. */
function primeAccessTime(path: string): number | undefined {
  return ignoring([], () => {
    const { atimeMs, mtimeMs } = lstatSync(path);
    if (atimeMs <= mtimeMs) return atimeMs;
    lutimesSync(path, 0, mtimeMs / 1000);
    return lstatSync(path).atimeMs;
  });
}

function namedBy(commands: CommandLine[]): Set<string> {
  const words = commands.flatMap((command) => command.words.flatMap((word) => [word, ...word.split(/[\s;&|=<>'"]+/)]));
  return new Set(words.filter((word) => !word.endsWith('/')).map((word) => posix.normalize(word)));
}
