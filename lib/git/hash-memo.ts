// Spares hashing many untracked or touched files at every look. The memo is an index of git's own, kept beside the real
// one, so git decides by its usual care whether a file may have changed. Which paths count is never taken from it.
import { readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { ignoring, savePrivateFile } from '../files.js';
import { digestOf } from '../signing/canonical.js';
import type { Git } from './git.js';
import type { Repository } from './repository.js';

/** Has the index of `git` gain `paths`, as `hash` would. */
export async function hashRemembering(
  git: Git,
  repository: Repository,
  paths: Buffer[],
  hash: (into: Git) => Promise<void>,
): Promise<void> {
  const index = git.env.GIT_INDEX_FILE as string;
  const memo = join(repository.gitDir, 'handoff-hashes');
  const copy = `${index}.memo`;
  const names = paths.map((path) => path.toString('latin1'));
  const stamp = stampOf(repository, names);
  const label = (bytes: Buffer, time: number): Buffer =>
    Buffer.from(`${stamp} ${crc32(bytes, time % 2 ** 32)} ${time}\n`);
  const file = ignoring([], () => readFileSync(memo)) ?? Buffer.alloc(0);
  const kept = file.subarray(file.indexOf(10) + 1);
  const keptAt = Number(/ (\d+)\n/.exec(file.toString('latin1', 0, file.indexOf(10) + 1).slice(-16))?.[1] ?? 0);
  const isSound = file.subarray(0, file.length - kept.length).equals(label(kept, keptAt));
  const start = isSound ? kept : ignoring(['ENOENT'], () => readFileSync(index));
  if (start) {
    writeFileSync(copy, start);
    // git hashes any file as new as its index again, so the copy must be no newer than the original.
    utimesSync(copy, new Date(), isSound ? new Date(keptAt) : statSync(index).mtime);
  }
  const remembering = git.with([], { GIT_INDEX_FILE: copy });
  await hash(remembering);

  const listing = (await remembering.bytes(['ls-files', '-z', '--stage'])).toString('latin1').split('\0');
  const entries = new Map(listing.map((line) => [line.slice(line.indexOf('\t') + 1), line]));
  const lines = names.map((name) => `${entries.get(name) ?? `0 ${'0'.repeat(40)}\t${name}`}\0`);
  await git.bytes(['update-index', '-z', '--add', '--replace', '--index-info'], {
    input: Buffer.from(lines.join(''), 'latin1'),
  });
  ignoring([], () => {
    const bytes = readFileSync(copy);
    const time = Math.floor(statSync(copy).mtimeMs);
    if (!bytes.equals(kept)) savePrivateFile(memo, [label(bytes, time), bytes], { durable: false });
  });
}

/** All besides a file itself that can change its hash: the real index, the config and the attributes. */
function stampOf({ gitDir, commonDir, root, config, git: { env } }: Repository, names: string[]): string {
  const own = names.filter((name) => name.endsWith('.gitattributes')).map((name) => join(root as string, name));
  const user =
    config.get('core.attributesfile')?.replace(/^~/, env.HOME ?? '') ??
    join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git/attributes');
  const files = [
    join(gitDir, 'index'),
    join(commonDir, 'info/attributes'),
    join(root as string, '.gitattributes'),
    user,
    ...own,
  ];
  const states = files.map((path) => {
    const { ino = 0, size = 0, ctimeMs = 0 } = ignoring([], () => statSync(path)) ?? {};
    return [path, ino, size, String(ctimeMs)];
  });
  return digestOf([states, [...config]]);
}
