// Each of these is sound in every respect but one, so that only one check can refuse it.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hashObject } from '../../lib/git/objects.js';
import * as handoff from '../../lib/index.js';
import { requireKey } from '../../lib/ledger/context.js';
import { openReport, writeKeyList } from '../../lib/ledger/reports/sealed.js';
import { readSnapshot } from '../../lib/ledger/snapshot.js';
import { transact } from '../../lib/ledger/transaction.js';
import { sha256 } from '../../lib/signing/canonical.js';
import { readOrCreateKey } from '../../lib/signing/key-file.js';
import { newSecret, seal } from '../../lib/signing/sealing.js';
import { outcomeOf } from '../support/fuzz.js';
import { store } from '../support/sandbox.js';
import { claimedTask, waitingTask } from '../support/scenes.js';
import { LEDGER, notesAt, problemsAt } from '../support/sharing.js';

/** Puts the ledger's last commit back with the same tree and parent, signed by this key file or by none. */
function signAgain(repo, keyPath) {
  const parents = repo.git('rev-parse', `${LEDGER}^@`).split('\n').filter(Boolean);
  const signing = ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${keyPath}`];
  const flags = [...(keyPath ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent])];
  repo.git('update-ref', LEDGER, repo.git(...signing, 'commit-tree', ...flags, '-m', 'Again', `${LEDGER}^{tree}`));
}

async function anotherKey(repo) {
  const path = join(repo.box.path, 'another-key');
  return { path, key: await readOrCreateKey(path) };
}

test.each(['no', "a stranger's", 'a revoked'])(
  'a good envelope has no effect in a commit with %s signature',
  async (whose) => {
    const { repo, claude } = await claimedTask();
    const { path, key } = await anotherKey(repo);
    if (whose === 'a revoked') {
      await handoff.trustKey(claude, { publicKey: key.publicKey.line, name: 'other' });
      await handoff.revokeKey(claude, { fingerprint: 'other' });
    }
    await handoff.note(claude, { text: 'Signed' });
    signAgain(repo, whose === 'no' ? null : path);
    expect([await notesAt(claude, 'login'), await problemsAt(claude)]).toEqual([[], ['unauthenticated-commit']]);
    signAgain(repo, claude.keyPath);
    expect(await notesAt(claude, 'login')).toEqual(['Signed']);
  },
);

test('a root that the founding key did not sign starts no ledger', async () => {
  const repo = await store();
  const context = await repo.connect();
  signAgain(repo, (await anotherKey(repo)).path);
  await repo.rejects('not-a-ledger', () => handoff.list(context));
});

test('a handoff cannot name a report by another digest than was captured', async () => {
  const { repo, claude, sent } = await waitingTask();
  const recoverWith = (changes) => () =>
    transact(claude, {
      verb: 'recover',
      request: {},
      ownership: true,
      decide: ({ board }) => {
        const { subject, body } = board.entry(sent.handoff.id);
        const reports = [{ ...body.handoff.reports[0], ...changes }];
        const again = { ...body, from: null, handoff: { ...body.handoff, reports } };
        return [{ type: 'recover', subject, preconditions: { ownership: sent.handoff.id }, body: again }];
      },
    });
  await repo.rejects('unknown-report', recoverWith({ sha256: sha256('other') }));
  await recoverWith({})();
});

test('a sealed report opens only under a list from a key of the store, and only with the bytes of its digest', async () => {
  const repo = await store();
  const context = await repo.connect();
  const { board } = await readSnapshot(context);
  const key = requireKey(context);
  const digest = sha256('output');
  const open = (text, signer) => {
    const secret = newSecret();
    const sealed = seal(Buffer.from(text), secret);
    const keys = writeKeyList(signer, { sha256: digest, blob: hashObject('blob', sealed) }, secret, board.keys());
    return openReport(board, key, digest, { sealed, keys: Buffer.from(keys) });
  };
  expect(await open('output', key)).toEqual(Buffer.from('output'));
  expect(await open('other output', key)).toBe('damaged');
  expect(await open('output', (await anotherKey(repo)).key)).toBe('damaged');
});

test('a backup whose private report was changed is refused, though its bundle is whole', async () => {
  const { repo, claude } = await claimedTask();
  const { report } = await handoff.capture(claude, { file: 'README.md', private: true });
  const file = join(repo.box.path, 'backup');
  await handoff.backup(claude, { file });
  const editor = repo.box.repo('editor');
  editor.git('fetch', '-q', file, 'refs/*:refs/*');
  editor.git('checkout', '-q', '--detach', 'refs/handoff-backup/files');
  const restoreWith = (text) => {
    editor.write(`private/reports/${report.sha256}`, text);
    editor.git('update-ref', 'refs/handoff-backup/files', editor.commit());
    editor.git('bundle', 'create', '-q', file, '--all');
    return outcomeOf(() => handoff.restore(claude, { file }));
  };
  expect(await restoreWith('Changed')).toEqual({ code: 'bad-backup' });
  expect(await restoreWith(repo.read('README.md'))).toHaveProperty('value');
});
