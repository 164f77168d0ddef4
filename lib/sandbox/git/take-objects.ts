// Brings objects from a private git folder into the repository. Git never opens that folder: it reads a copy of the plain
// files, and only what the work reaches joins the repository, hashed anew and checked with fsck.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type HandoffError, refused } from '../../errors.js';
import { savePrivateFile } from '../../files.js';
import { complaintOf, Git, type GitResult } from '../../git/git.js';
import { largeFilePath } from '../../git/large-files.js';
import { objectsIn } from '../../git/quarantine.js';
import type { Repository } from '../../git/repository.js';
import { tooLarge, UntrustedFolder } from '../../git/untrusted-folder.js';
import { textOf, writeFiles } from './state.js';

const GIB = 1024 * 1024 * 1024;
/** The limit on the objects as they are stored, and again on the new ones as they would be checked out. */
const MOST_OBJECT_BYTES = GIB;
const MOST_LARGE_FILE_BYTES = 16 * GIB;
const OBJECT_FILE = /^objects\/([0-9a-f]{2}\/[0-9a-f]{38}|pack\/[\w-]+\.pack)$/;
const LARGE_FILE = /^lfs\/objects\/[0-9a-f]{2}\/[0-9a-f]{2}\/[0-9a-f]{64}$/;
/** What the repository's own refs reach is there already. */
const NEW_OBJECTS = ['--objects', '--no-object-names', '--ignore-missing', '--stdin'];
const KNOWN = ['--not', 'HEAD', '--branches', '--tags', '--remotes', '--'];

export class Quarantine {
  /** Runs in a bare repository of our own making, which has the copied objects and borrows the real ones. */
  readonly git: Git;
  readonly path: string;
  private readonly repository: Repository;

  private constructor(repository: Repository, path: string) {
    this.repository = repository;
    this.path = path;
    const settings = [`--git-dir=${path}`, '-c', 'core.fsmonitor=false', '-c', 'core.fsync=none'];
    this.git = new Git(path, repository.git.env, settings).detached();
  }

  /** `path` is a folder for it that no sandbox can reach. */
  static async of(repository: Repository, privateGitDir: string, path: string): Promise<Quarantine> {
    rmSync(path, { recursive: true, force: true });
    writeFiles(path, [
      ['HEAD', 'ref: refs/heads/none\n'],
      ['refs/.keep', ''],
      ['objects/pack/.keep', ''],
      ['objects/info/alternates', textOf([join(repository.commonDir, 'objects')])],
    ]);
    const quarantine = new Quarantine(repository, path);
    const source = new UntrustedFolder(privateGitDir, 'the commits', MOST_OBJECT_BYTES);
    for (const name of source.list('objects').filter((each) => OBJECT_FILE.test(each))) {
      const chunks = source.chunksOf(name);
      if (chunks) savePrivateFile(join(path, name), chunks, { durable: false });
      // A damaged pack gets no index, so its objects count as missing.
      if (chunks && name.endsWith('.pack')) await quarantine.git.run(['index-pack', join(path, name)]);
    }
    return quarantine;
  }

  /** Takes in all that `tips` reach. Returns the type of each tip that the repository then has. */
  async accept(tips: string[]): Promise<Map<string, string>> {
    const { git } = this.repository;
    const input = textOf([...new Set(tips)]);
    const withCopies = git.with([], objectsIn(join(this.path, 'objects'), this.repository));
    const wanted = sound(
      await withCopies.run(['rev-list', '--missing=allow-any', ...NEW_OBJECTS, ...KNOWN], { input }),
    );
    if (wanted.length > 0) {
      const sizes = await this.git.lines(['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input: wanted });
      if (sizes.reduce((sum, size) => sum + (Number(size) || 0), 0) > MOST_OBJECT_BYTES)
        throw tooLarge('the commits', MOST_OBJECT_BYTES);
      await this.takePack(wanted);
      // An object may have lain under a false name, so what the tips reach is looked for once more.
      sound(await git.run(['rev-list', '--quiet', '--missing=allow-promisor', ...NEW_OBJECTS, ...KNOWN], { input }));
    }
    // The quarantine's git knows no remote, so it does not try to fetch what a partial clone lacks.
    const real = this.git.with([], { GIT_OBJECT_DIRECTORY: join(this.repository.commonDir, 'objects') });
    const rows = await real.lines(['cat-file', '--buffer', '--batch-check=%(objectname) %(objecttype)'], { input });
    return new Map(rows.filter((row) => !row.endsWith(' missing')).map((row) => [row.slice(0, 40), row.slice(41)]));
  }

  private async takePack(objects: Buffer): Promise<void> {
    const flags = ['--quiet', '--local', '--non-empty', '--window=0', '--no-reuse-delta'];
    const base = join(this.path, 'new');
    const name = String(sound(await this.git.run(['pack-objects', ...flags, base], { input: objects }))).trim();
    if (!name) return;
    const input = createReadStream(`${base}-${name}.pack`);
    const args = ['-c', 'core.fsync=objects,pack-metadata', 'index-pack', '--stdin', '--fsck-objects'];
    sound(await this.repository.git.run(args, { input }).finally(() => input.destroy()));
  }
}

function sound(result: GitResult): Buffer {
  if (result.status !== 0) throw damaged(complaintOf(result));
  return result.stdout;
}

export function damaged(why: string): HandoffError {
  return refused('incomplete-work', `cannot take the commits out of the sandbox, as they are damaged: ${why}`, {
    hint: "run 'git fsck' there, and commit the work anew on a sound commit",
  });
}

/** Copies the files of Git LFS that the repository lacks. One whose content does not match its name is left out. */
export function takeLargeFiles(repository: Repository, privateGitDir: string): void {
  const source = new UntrustedFolder(privateGitDir, 'the files of Git LFS', MOST_LARGE_FILE_BYTES);
  for (const name of source.list('lfs/objects').filter((each) => LARGE_FILE.test(each))) {
    const sha256 = basename(name);
    const path = largeFilePath(repository, { sha256, size: 0 });
    const chunks = existsSync(path) ? undefined : source.chunksOf(name);
    try {
      if (chunks) savePrivateFile(path, matching(chunks, sha256));
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
    }
  }
}

class Mismatch extends Error {}

function* matching(chunks: Iterable<Buffer>, sha256: string): Iterable<Buffer> {
  const hash = createHash('sha256');
  for (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') !== sha256) throw new Mismatch();
}
