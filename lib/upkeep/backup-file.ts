// The layout of a backup, and the checks that both `backup` and `restore` make of one.
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type HandoffError, invalid, isFaultOfData } from '../errors.js';
import { readFileIfPresent } from '../files.js';
import type { BackupManifest } from '../generated/types.js';
import { validate } from '../generated/validators/stored/backup-manifest.js';
import { openBundle } from '../git/bundle.js';
import { openRepository, type Repository } from '../git/repository.js';
import type { Ledger } from '../ledger/cache/cache.js';
import type { Context } from '../ledger/context.js';
import { replayLedger } from '../ledger/read.js';
import { LEDGER_REF } from '../model/layout.js';
import { assertShape, parseJson } from '../shapes.js';
import { digestOf, sha256 } from '../signing/canonical.js';
import { readKey } from '../signing/key-file.js';

export const MANIFEST_FILE = 'manifest.json';
export const KEY_FILE = 'key';
export const PRIVATE_FOLDER = 'private';

export interface OpenedBackup {
  manifest: BackupManifest;
  ledger: Ledger;
}

export function pathFromCaller({ root, gitDir, folder }: Repository, path: string): string {
  if (path === '-')
    throw invalid('usage', "a backup is a file that is checked before use, so it cannot be '-'", {
      data: { field: 'file' },
    });
  return resolve(root ?? gitDir, folder, path);
}

/** Unpacks a backup into `folder`, and checks every ref, every private file and every signature of its ledger. */
export async function openBackup(context: Context, file: string, folder: string): Promise<OpenedBackup> {
  const damaged = (detail: string): HandoffError =>
    invalid('bad-backup', `'${file}' is not a whole backup: ${detail}`, { hint: 'use another copy of it' });
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw invalid('unreadable-file', `cannot read the backup: '${file}' is not a file`, { data: { field: 'file' } });
  const refs = await openBundle(context.repository, file, folder);
  if (typeof refs === 'string') throw damaged(refs);
  const text = readFileIfPresent(join(folder, MANIFEST_FILE))?.toString() ?? '';
  const manifest = assertShape(validate, parseJson(text, "the backup's manifest"), "the backup's manifest");
  const tip = refs.get(LEDGER_REF);
  if (!tip || digestOf(Object.fromEntries(refs)) !== digestOf(manifest.refs))
    throw damaged('its refs are not those that it lists');
  for (const [name, digest] of Object.entries(manifest.files)) {
    const bytes = readFileIfPresent(join(folder, PRIVATE_FOLDER, name));
    if (!bytes || sha256(bytes) !== digest) throw damaged(`'${name}' is missing or changed`);
  }
  if ((readKey(join(folder, KEY_FILE))?.publicKey.fingerprint ?? null) !== manifest.key)
    throw damaged('its key is missing or changed');
  const repository = await openRepository(folder, context.repository.git.env);
  const ledger = await replayLedger({ ...context, repository }, tip).catch((error: unknown) => {
    throw isFaultOfData(error) ? damaged(error.message) : error;
  });
  if (ledger.board.store.id !== manifest.store) throw damaged("its ledger is another store's");
  return { manifest, ledger };
}
