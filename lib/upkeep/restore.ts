import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { refused, unavailable } from '../errors.js';
import { readFileIfPresent, savePrivateFile } from '../files.js';
import type { BackupManifest, RestoreReply } from '../generated/types.js';
import { complaintOf } from '../git/git.js';
import { readRefs, swapRefs } from '../git/refs.js';
import { withScratchFolder } from '../git/scratch.js';
import { fetchRefs } from '../git/transport.js';
import { type Context, ensureCloneId, privatePath } from '../ledger/context.js';
import { policyOf } from '../ledger/reports/policy.js';
import { mergeReports } from '../ledger/reports/replicate.js';
import { findSnapshot, readSnapshot, type Snapshot } from '../ledger/snapshot.js';
import { operationsMissingFrom } from '../ledger/sync/compare.js';
import { assertFullyRead } from '../ledger/too-new.js';
import { HOUR } from '../limits.js';
import type { Board } from '../model/board.js';
import { LEDGER_REF, REPORTS_REF, VERIFIED_REF } from '../model/layout.js';
import { sync } from '../sharing/sync.js';
import { sha256 } from '../signing/canonical.js';
import { readKey } from '../signing/key-file.js';
import { KEY_FILE, type OpenedBackup, openBackup, PRIVATE_FOLDER, pathFromCaller } from './backup-file.js';

export interface RestoreRequest {
  file: string;
}

/** Adds what a backup has and this clone lacks. It checks the whole file first, and never takes the store back in time. */
export function restore(context: Context, request: RestoreRequest): Promise<RestoreReply> {
  return withScratchFolder(async (folder) => {
    const opened = await openBackup(context, pathFromCaller(context.repository, request.file), folder);
    const { manifest } = opened;
    const existing = await findSnapshot(context, { quiet: true });
    if (existing && existing.board.store.id !== manifest.store) {
      throw refused('other-store', `the backup holds another store, ${manifest.store}, and two stores never merge`, {
        data: { store: manifest.store },
        hint: "restore it into a fresh clone, without running 'git handoff init' first",
      });
    }
    const takesKey = manifest.key !== null && !readKey(context.keyPath);
    // The key goes first, so that no fault leaves a store that this machine cannot write to.
    if (takesKey) savePrivateFile(context.keyPath, readFileSync(join(folder, KEY_FILE)), { keepExisting: true });
    else if (manifest.key && manifest.key !== readKey(context.keyPath)?.publicKey.fingerprint)
      context.warn(
        "this machine has another key, which stays; to get the backup's, restore again with GIT_HANDOFF_KEY set to a new path",
      );

    const received = await restoreRefs(context, folder, opened, existing);
    const { board, home } = await readSnapshot(context, { partial: true });
    const files = restoreFiles(context, board, join(folder, PRIVATE_FOLDER), manifest);
    ensureCloneId(context.repository);
    assertFullyRead(board);
    await mergeReports(context, board, manifest.refs[REPORTS_REF] ?? null);
    warnIfUntrusted(context, board);
    return {
      store: manifest.store,
      received,
      files,
      key: takesKey ? manifest.key : null,
      remote: home ? null : manifest.remote,
    };
  });
}

function warnIfUntrusted({ keyPath, warn }: Context, board: Board): void {
  const key = readKey(keyPath);
  if (key && board.trusts(key.publicKey.fingerprint)) return;
  const cannot = board.store.reports === 'sealed' ? 'write to it or open its sealed reports' : 'write to it';
  warn(
    `this machine has no key that the store trusts, so it cannot ${cannot}; restore a backup that was made with ` +
      "'--include-key', or run 'git handoff whoami' to see how to get one trusted",
  );
}

/** Returns how many operations were new. Refs that this clone has stay as they are, except that its ledger may grow. */
async function restoreRefs(
  context: Context,
  folder: string,
  { manifest, ledger }: OpenedBackup,
  existing: Snapshot | undefined,
): Promise<number> {
  const { git } = context.repository;
  const missing = operationsMissingFrom(existing?.board, ledger.board).length;
  if (existing && missing > 0) await sync(context, { from: folder, offline: true });
  // Without a destination, this brings the objects and moves no ref. The private files are not among them.
  const result = await fetchRefs(git, folder, Object.keys(manifest.refs), { timeoutMs: HOUR });
  if (result.status !== 0) throw unavailable('storage-failed', `cannot take in the backup: ${complaintOf(result)}`);
  const present = await readRefs(git, ...Object.keys(manifest.refs));
  const updates = Object.entries(manifest.refs)
    .filter(([ref]) => !present.has(ref) && !(existing && [LEDGER_REF, REPORTS_REF, VERIFIED_REF].includes(ref)))
    .map(([ref, to]) => ({ ref, from: null, to }));
  if (await swapRefs(git, ...updates)) return missing;
  throw unavailable('contended', 'another process changed the store meanwhile', { hint: 'run the command again' });
}

function restoreFiles({ repository, warn }: Context, board: Board, folder: string, { files }: BackupManifest): number {
  const { redacted } = policyOf(board);
  let written = 0;
  for (const [name, digest] of Object.entries(files)) {
    const isReport = name === `reports/${digest}`;
    const present = readFileIfPresent(privatePath(repository, name));
    if ((present && sha256(present) === digest) || (isReport && redacted.has(digest))) continue;
    // A report that differs is corrupt. Anything else may simply be newer.
    if (present && !isReport) {
      if (name !== 'clone-id') warn(`kept this clone's '${name}', which differs from the backup's`);
      continue;
    }
    savePrivateFile(privatePath(repository, name), readFileSync(join(folder, name)));
    written++;
  }
  return written;
}
