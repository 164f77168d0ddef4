import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { HandoffError, invalid, isSystemError, refused, unavailable } from '../errors.js';
import { ifPresent, readFileIfPresent, savePrivateFile } from '../files.js';
import type { BackupManifest, BackupReply } from '../generated/types.js';
import { writeBundle } from '../git/bundle.js';
import { readRefs } from '../git/refs.js';
import { withScratchFolder } from '../git/scratch.js';
import { UPKEEP_FILE } from '../ledger/auto-maintenance.js';
import { PLACE_FILE } from '../ledger/clone-id.js';
import { type Context, privatePath, requireKey } from '../ledger/context.js';
import { REVIEWED_FILE } from '../ledger/reports/merge.js';
import { POSTPONED_FILE } from '../ledger/reports/postponed.js';
import { mergeReports } from '../ledger/reports/replicate.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { ADDRESS_FILE } from '../ledger/sync/address.js';
import { withAllReports } from '../ledger/sync/attachments.js';
import { GROUP_FOLDER } from '../ledger/sync/group.js';
import { HUNG_FILE } from '../ledger/sync/home.js';
import { LEDGER_REF, LOCAL_REFS, NOTES_REF, REPORTS_REF, WORK_REFS } from '../model/layout.js';
import { sha256 } from '../signing/canonical.js';
import { pathInWorktree } from '../workspace/portable.js';
import { KEY_FILE, MANIFEST_FILE, openBackup, PRIVATE_FOLDER, pathFromCaller } from './backup-file.js';

export interface BackupRequest {
  file: string;
  /** Also this machine's private key, unencrypted. */
  includeKey?: boolean;
  /** Replace the file if it exists. */
  force?: boolean;
}

/** Private files that record what this clone last saw or did. They would be wrong in another clone. */
const LEFT_OUT = new Set([
  'cache',
  'guard',
  'last-sync',
  'run',
  GROUP_FOLDER,
  HUNG_FILE,
  UPKEEP_FILE,
  REVIEWED_FILE,
  POSTPONED_FILE,
  ADDRESS_FILE,
  PLACE_FILE,
]);

/** Writes the store's refs and the private state to one file. It gets its name only after it has been read back whole. */
export async function backup(context: Context, request: BackupRequest): Promise<BackupReply> {
  const { repository } = context;
  const file = pathFromCaller(repository, request.file);
  const snapshot = await readSnapshot(context, { partial: true });
  const { local, home } = snapshot;
  assertFree(file, request);
  const fetched = await withAllReports(context, snapshot);
  if (home && fetched !== snapshot)
    await mergeReports(context, snapshot.board, fetched.refs.get(home.fetchedRef('reports')) ?? null);
  const key = request.includeKey ? requireKey(context).publicKey.fingerprint : null;
  // Refs are read before files. A private report is stored before its envelope, so every report named is then copied.
  const refs = await readRefs(repository.git, LEDGER_REF, REPORTS_REF, WORK_REFS, NOTES_REF, LOCAL_REFS);
  const draft = `${file}.${process.pid}.tmp`;
  const { files } = await withScratchFolder(async (scratch) => {
    const content = join(scratch, 'content');
    const bundle = join(scratch, 'bundle');
    const manifest: BackupManifest = {
      format: 1,
      store: local.board.store.id,
      time: context.now().toISOString(),
      remote: home?.remote ?? null,
      refs: Object.fromEntries(refs),
      files: copyPrivateState(context, join(content, PRIVATE_FOLDER), file),
      key,
    };
    savePrivateFile(join(content, MANIFEST_FILE), JSON.stringify(manifest), { durable: false });
    if (key) savePrivateFile(join(content, KEY_FILE), readFileSync(context.keyPath), { durable: false });
    await writeBundle(repository, refs, content, bundle);
    try {
      copyDurably(bundle, draft);
      await openBackup(context, draft, join(scratch, 'check')).catch(didNotReadBack);
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
    return manifest;
  });
  const inside = repository.root && pathInWorktree(repository, file);
  if (
    inside &&
    !inside.startsWith('.git/') &&
    (await repository.git.run(['check-ignore', '-q', '--', inside])).status === 1
  )
    context.warn('the backup holds private state, and is inside the worktree: do not commit it');
  return {
    file,
    store: local.board.store.id,
    bytes: statSync(file).size,
    refs: refs.size,
    files: Object.keys(files).length,
    key,
  };
}

function assertFree(file: string, { force }: BackupRequest): void {
  const isFolder = (path: string): boolean => ifPresent(() => statSync(path).isDirectory()) === true;
  if (isFolder(file) || !isFolder(dirname(file)))
    throw invalid('invalid-field', `'${file}' must name a file in a folder that exists`, { data: { field: 'file' } });
  if (existsSync(file) && !force)
    throw refused('file-exists', `'${file}' already exists`, {
      hint: "choose another name, or add '--force' to replace it",
    });
}

function leaveOutCorrupt({ warn }: Context, report: string, file: string): void {
  const problem = `private report ${report} is corrupt`;
  if (existsSync(file)) {
    throw refused('report-corrupt', `${problem}, and '${file}' may have the only good copy, so it was not replaced`, {
      data: { sha256: report },
      hint: "mend it with 'git handoff restore' from that file, or back up under another name",
    });
  }
  warn(`${problem}, and is left out`);
}

/** Returns the digest of each file that it copied. */
function copyPrivateState(context: Context, target: string, backupFile: string): Record<string, string> {
  const { repository } = context;
  const digests = new Map<string, string>();
  const copyFolder = (prefix: string): void => {
    for (const entry of ifPresent(() => readdirSync(privatePath(repository, prefix), { withFileTypes: true })) ?? []) {
      const name = `${prefix}${entry.name}`;
      if (LEFT_OUT.has(name) || /\.(lock|tmp)$/.test(name)) continue;
      if (entry.isDirectory()) copyFolder(`${name}/`);
      const bytes = entry.isFile() ? readFileIfPresent(privatePath(repository, name)) : undefined;
      if (!bytes) continue;
      const digest = sha256(bytes);
      if (/^reports\/[0-9a-f]{64}$/.test(name) && entry.name !== digest) {
        leaveOutCorrupt(context, entry.name, backupFile);
        continue;
      }
      savePrivateFile(join(target, name), bytes, { durable: false });
      digests.set(name, digest);
    }
  };
  copyFolder('');
  return Object.fromEntries(digests);
}

function copyDurably(source: string, target: string): void {
  // A copy starts with the mode of its source, so nobody else can ever open it.
  chmodSync(source, 0o600);
  try {
    copyFileSync(source, target);
  } catch (cause) {
    if (!isSystemError(cause, 'EACCES', 'EPERM', 'EROFS', 'ENOENT')) throw cause;
    throw invalid('invalid-field', `cannot write to the folder '${dirname(target)}' (${cause.code})`, {
      data: { field: 'file' },
      hint: 'put the backup somewhere else',
      cause,
    });
  }
  const fd = openSync(target, 'r+');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

function didNotReadBack(cause: unknown): never {
  if (!(cause instanceof HandoffError)) throw cause;
  throw unavailable('backup-failed', `the backup did not read back, so it was not kept: ${cause.message}`, {
    hint: "run 'git handoff verify'",
    cause,
  });
}
