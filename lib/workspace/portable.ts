import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { invalid } from '../errors.js';
import type { CommandLine } from '../generated/types.js';
import type { Repository } from '../git/repository.js';
import { shellScriptOf } from '../model/command-line.js';

/**
 * A command as it is stored. The worktree's path and the home folder, which a shell expands into arguments, become
 * relative and `~`: they say too much about this machine, and would match on no other.
 */
export function portableCommand({ root, folder }: Repository, home: string | undefined, words: string[]): CommandLine {
  if (shellScriptOf({ words })) return { words, folder };
  const up = folder === '.' ? '.' : folder.replace(/[^/]+/g, '..');
  const portable = words.map((word) => replacePath(replacePath(word, root, up), home, '~'));
  return { words: portable, folder };
}

/** The words that run a stored command on this machine. A shell expands `~` in its own line. */
export function localWords(home: string | undefined, { words }: CommandLine): string[] {
  if (shellScriptOf({ words })) return words;
  return words.map((word) => (home ? word.replace(/(?<=^|=)~(?=\/|$)/, () => home) : word));
}

/** Free text as it is stored, with the worktree's path as `.` and the home folder as `~`. */
export function portableText({ root }: Repository, home: string | undefined, text: string): string {
  return replacePath(replacePath(text, root, '.'), home, '~');
}

function replacePath(word: string, path: string | null | undefined, replacement: string): string {
  const folder = path?.replace(/[\\/]$/, '');
  if (!folder || !word.includes(folder)) return word;
  const literal = folder.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return word.replace(new RegExp(`(?<=^|[^\\w.-]|(?:^|\\s)-[A-Za-z])${literal}(?![\\w-]|\\.\\w)`, 'g'), replacement);
}

/** A path that the caller gave, relative to the root of the worktree. Undefined if it lies outside. */
export function pathInWorktree(
  { root, folder }: Pick<Repository, 'root' | 'folder'>,
  path: string,
): string | undefined {
  const base = root ?? resolve(sep, 'worktree');
  const inside = relative(base, resolve(join(base, folder), path));
  if (inside === '..' || inside.startsWith(`..${sep}`) || isAbsolute(inside)) return undefined;
  return inside.split(sep).join('/') || '.';
}

export function requirePathInWorktree(repository: Repository, path: string, field: string): string {
  const inside = pathInWorktree(repository, path);
  if (inside !== undefined) return inside;
  throw invalid('invalid-field', `${field} must be a path inside the worktree`, { data: { field } });
}
