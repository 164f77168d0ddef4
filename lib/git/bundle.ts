// A git bundle of some refs and one folder of files. It is made and opened in a repository of its own, so those files
// never become objects of the user's.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startsAsBundle } from './bundle-header.js';
import { diskFailure } from './disk-failure.js';
import { complaintOf, Git } from './git.js';
import { readRefs, swapRefs } from './refs.js';
import { type Repository, withoutLocation } from './repository.js';

const FILES_REF = 'refs/handoff-backup/files';

/** An empty repository at `folder`, on which none of the user's settings, filters or hooks act. */
async function emptyRepository({ git: { env } }: Repository, folder: string): Promise<Git> {
  mkdirSync(folder, { recursive: true });
  const own = Object.entries(withoutLocation(env)).filter(
    ([name]) => !name.startsWith('GIT_') || name === 'GIT_EXEC_PATH',
  );
  const unconfigured = { GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: join(folder, '.git', 'no-config') };
  const git = new Git(folder, { ...Object.fromEntries(own), ...unconfigured }, ['-c', 'core.fsync=none']);
  await git.bytes(['init', '-q', '--template=']);
  mkdirSync(join(folder, '.git', 'info'));
  writeFileSync(join(folder, '.git', 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
  return git;
}

/** Bundles `refs` of the repository with the files in `folder`, which it turns into a repository. */
export async function writeBundle(
  repository: Repository,
  refs: Map<string, string>,
  folder: string,
  file: string,
): Promise<void> {
  const git = await emptyRepository(repository, folder);
  writeFileSync(join(folder, '.git', 'objects', 'info', 'alternates'), `${join(repository.commonDir, 'objects')}\n`);
  await git.bytes(['add', '--all', '--force']);
  const identity = ['-c', 'user.name=git-handoff', '-c', 'user.email=git-handoff@invalid'];
  const files = await git.text([...identity, 'commit-tree', '-m', 'Private state', await git.text(['write-tree'])]);
  await swapRefs(git, ...[...refs, [FILES_REF, files] as const].map(([ref, to]) => ({ ref, from: null, to })));
  await git.bytes(['bundle', 'create', '-q', file, '--all']);
}

/** Makes `folder` a repository with the bundle's refs and files. Gives those refs, or what is wrong with the bundle. */
export async function openBundle(
  repository: Repository,
  file: string,
  folder: string,
): Promise<Map<string, string> | string> {
  const git = await emptyRepository(repository, folder);
  if (!startsAsBundle(file)) return 'it does not start as a git bundle does';
  const steps = [
    [
      'fetch',
      '--quiet',
      '--no-auto-gc',
      '--no-tags',
      '--',
      file,
      'refs/handoff*:refs/handoff*',
      'refs/notes/*:refs/notes/*',
    ],
    ['-c', 'core.symlinks=false', 'read-tree', '--reset', '-u', FILES_REF],
  ];
  for (const args of steps) {
    const result = await git.run(args, { env: { GIT_ALLOW_PROTOCOL: 'file' } });
    if (result.status === 0) continue;
    const ownFault = diskFailure(args, result);
    if (ownFault) throw ownFault;
    return complaintOf(result);
  }
  const refs = await readRefs(git, 'refs/');
  refs.delete(FILES_REF);
  return refs;
}
