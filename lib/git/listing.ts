// What trees and histories hold, without reading any file.
import { type Git, splitNul } from './git.js';
import { peekObjects } from './objects.js';

/** The blob of each regular file in a tree, or in some of its folders. */
export async function listFiles(git: Git, tree: string, folders: string[] = []): Promise<Map<string, string>> {
  const rows = splitNul(await git.bytes(['ls-tree', '-r', '-z', tree, '--', ...folders])).map(String);
  return new Map(rows.filter((row) => row.startsWith('100644 ')).map((row) => [row.slice(53), row.slice(12, 52)]));
}

export interface ListedObject {
  oid: string;
  type: string;
  size: number;
  /** One of the paths at which it is found. Empty for a commit. */
  path: string;
}

/** Every object that `revisions` reach, as `git rev-list` reads them, and a count of those that a partial clone lacks. */
export async function listObjects(git: Git, revisions: string[]): Promise<{ present: ListedObject[]; absent: number }> {
  const rows = await git.lines(['rev-list', '--objects', '--missing=print', ...revisions, '--']);
  const here = rows.filter((row) => !row.startsWith('?'));
  return { present: await describeObjects(git, here), absent: rows.length - here.length };
}

/** Each row is an id, and perhaps a space and a path. */
async function describeObjects(git: Git, rows: string[]): Promise<ListedObject[]> {
  const onDisk = peekObjects(
    git,
    rows.map((row) => row.slice(0, 40)),
  );
  if (onDisk?.every((object) => object !== undefined))
    return onDisk.map(({ oid, type, bytes }, index) => ({
      oid,
      type,
      size: bytes.length,
      path: (rows[index] as string).slice(41),
    }));
  const input = rows.map((row) => `${row}\n`).join('');
  const format = '--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)';
  return (await git.lines(['cat-file', format, '--buffer'], { input })).map((line) => {
    const [oid = '', type = '', size, ...path] = line.split(' ');
    return { oid, type, size: Number(size), path: path.join(' ') };
  });
}

/** Those of some blobs that this clone does not have. Unlike `cat-file`, this never has a partial clone try to fetch them. */
export async function absentObjects(git: Git, oids: string[]): Promise<Set<string>> {
  const absent = new Set(oids);
  if (absent.size === 0) return absent;
  const flags = ['--objects', '--no-object-names', '--ignore-missing', '--missing=allow-any', '--stdin'];
  for (const oid of await git.lines(['rev-list', ...flags], { input: `${oids.join('\n')}\n` })) absent.delete(oid);
  return absent;
}

/** Every path that any commit in `revisions` added or changed. */
export async function pathsEverWritten(git: Git, revisions: string[]): Promise<string[]> {
  const input = await git.bytes(['rev-list', ...revisions, '--']);
  if (input.length === 0) return [];
  const flags = ['--stdin', '--root', '-m', '-r', '-z', '--no-commit-id', '--no-renames', '--name-only'];
  return splitNul(await git.bytes(['diff-tree', ...flags, '--diff-filter=d'], { input, env: { GIT_FLUSH: '0' } })).map(
    String,
  );
}
