// Makes a checkpoint when one is due, and puts it in place of the last, here and at the home remote.
import type { CheckpointManifest } from '../../generated/types.js';
import { isAncestor } from '../../git/history.js';
import { type FileEdit, ObjectBatch } from '../../git/object-batch.js';
import { EMPTY_TREE } from '../../git/objects.js';
import { readRef, swapRefs } from '../../git/refs.js';
import { pushRefs } from '../../git/transport.js';
import { FORMAT } from '../../model/format.js';
import { CHECKPOINT_REF } from '../../model/layout.js';
import { sha256 } from '../../signing/canonical.js';
import { readKey } from '../../signing/key-file.js';
import type { SigningKey } from '../../signing/keys.js';
import { signMessage } from '../../signing/sshsig.js';
import { commitAuthor } from '../../views/commit-message.js';
import { checkpointInterval } from '../auto-maintenance.js';
import type { Ledger } from '../cache/cache.js';
import type { Context } from '../context.js';
import { withLock } from '../lock.js';
import { writeBlob } from '../reports/reports-ref.js';
import { readSnapshot } from '../snapshot.js';
import { fetchHome } from '../sync/fetch.js';
import type { Home } from '../sync/home.js';
import { type Checkpoint, isVouchedFor, listCheckpoints } from './find.js';
import { CHECKPOINT_FORM, chunksOf, usesCheckpoints } from './form.js';

/** Only an admin's machine makes any. In a shared store it is of what the home remote has, so that others can use it. */
export async function keepCheckpoint(context: Context, { offline = false } = {}): Promise<void> {
  const { repository } = context;
  const { git } = repository;
  const key = readKey(context.keyPath);
  const { local, verified, home, incoming } = await readSnapshot(context, { quiet: true, partial: true });
  const ledger = home ? verified : local;
  if (!key || !ledger || incoming || !usesCheckpoints(repository)) return;
  const { board, tip, valid } = ledger;
  const { size, format } = board.store;
  const interval = checkpointInterval(repository, size);
  const isAdmin = isVouchedFor({ signer: key.publicKey.fingerprint } as Checkpoint, board);
  if (!isAdmin || size < interval || format !== FORMAT || tip !== valid.commit) return;

  await withLock(repository, 'checkpoint', async () => {
    const findRecent = async (): Promise<Checkpoint[]> => {
      const recent: Checkpoint[] = [];
      for (const each of await listCheckpoints(git)) {
        const isSound = each.form >= CHECKPOINT_FORM && isVouchedFor(each, board) && size - each.size < interval;
        if (isSound && (await isAncestor(git, each.commit, tip))) recent.push(each);
      }
      return recent;
    };
    const isShared = ({ ref }: Checkpoint): boolean => ref === home?.fetchedRef('checkpoint');
    const sharing = offline ? null : home;
    // Another admin's machine may have made this checkpoint already.
    if (sharing && !(await findRecent()).some(isShared)) await fetchHome(context, sharing, 'checkpoint');
    const recent = await findRecent();
    if (recent.some(isShared)) return;
    const oid = recent[0]?.oid ?? (await make(context, key, ledger));
    if (sharing) await share(context, sharing, oid);
  });
}

async function make({ repository: { git }, now }: Context, key: SigningKey, { board, tip }: Ledger): Promise<string> {
  const files = new Map<string, FileEdit>();
  for (const chunk of chunksOf(board)) files.set(sha256(chunk), { oid: await writeBlob(git, chunk) });
  const manifest: CheckpointManifest = {
    form: CHECKPOINT_FORM,
    commit: tip,
    size: board.store.size,
    chunks: [...files.keys()],
  };
  const objects = new ObjectBatch(git);
  const oid = await objects.commit({
    tree: await objects.editTree(EMPTY_TREE, files),
    // A checkpoint has no parent, so that `git gc` can remove the one that it replaces.
    parent: null,
    message: `Checkpoint\n\n${JSON.stringify(manifest)}\n`,
    author: commitAuthor('git-handoff'),
    time: now(),
    sign: (payload) => signMessage(key, 'git', payload),
  });
  await objects.save();
  await swapRefs(git, { ref: CHECKPOINT_REF, from: await readRef(git, CHECKPOINT_REF), to: oid });
  return oid;
}

async function share({ repository: { git } }: Context, home: Home, oid: string): Promise<void> {
  const ref = home.remoteRef('checkpoint');
  const fetched = home.fetchedRef('checkpoint');
  const [outcome] = await pushRefs(
    git,
    home.remote,
    [{ ref, to: oid, lease: await readRef(git, fetched) }],
    home.timeoutMs,
  );
  if (outcome?.status === 'declined') throw home.declined(ref, outcome.detail);
  if (outcome?.status !== 'accepted') return;
  await swapRefs(
    git,
    { ref: fetched, from: await readRef(git, fetched), to: oid },
    { ref: CHECKPOINT_REF, from: oid, to: null },
  );
}
