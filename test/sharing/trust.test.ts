// No server protects the ledger, so each of these reaches the remote, and the readers must notice.
import { expect, test } from 'vitest';
import { readObjects } from '../../lib/git/objects.js';
import * as handoff from '../../lib/index.js';
import { Appender } from '../../lib/ledger/appender.js';
import { requireKey } from '../../lib/ledger/context.js';
import { readLedger } from '../../lib/ledger/read.js';
import { operationsMissingFrom } from '../../lib/ledger/sync/compare.js';
import { rebase } from '../../lib/ledger/sync/rebase.js';
import { joinStore } from '../support/sandbox.js';
import {
  expectSame,
  LEDGER,
  notesAt,
  problemsAt,
  sharedTask,
  strangersCommit,
  syncAll,
  taskAt,
} from '../support/sharing.js';

const forcePush = (place, commit) => place.git('push', '-q', '--no-verify', 'origin', `+${commit}:${LEDGER}`);

/** A commit that stock git signs with this machine's key. */
function signedCommit(place, { keyPath }, tree, parent) {
  const signing = ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${keyPath}`];
  return place.git(...signing, 'commit-tree', '-S', '-p', parent, '-m', 'By hand', tree);
}

test("a stranger's commit is skipped and reported, and stops nobody", async () => {
  const { remote, a, ca, cb } = await sharedTask();
  await handoff.note(ca, { task: 'task', text: 'Unpushed' });
  const commit = strangersCommit(remote);
  remote.git('update-ref', LEDGER, commit);

  await handoff.claim(cb, { task: 'task' });
  expect(cb.warnings.join()).toContain(`skipped ledger commit ${commit}`);
  await handoff.sync(ca);
  expect(await problemsAt(ca)).toEqual(['unauthenticated-commit']);
  await a.ok('trust', 'void', commit.slice(0, 10));
  expect(await problemsAt(ca)).toEqual([]);
  expect(await notesAt(ca)).toEqual(['Unpushed']);
});

test("a revoked key's work has no effect whatever its date, and is kept for when it is trusted again", async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  const lastYear = await b.connect('codex', { now: () => new Date(Date.now() - 365 * 86_400_000) });
  await handoff.note(lastYear, { task: 'task', text: 'Backdated' });
  await a.ok('trust', 'revoke', (await handoff.whoami(cb)).fingerprint);
  b.git('fetch', '-q');
  const longAgo = b.withEnv({ GIT_COMMITTER_DATE: '2001-01-01T00:00:00Z', GIT_AUTHOR_DATE: '2001-01-01T00:00:00Z' });
  forcePush(b, signedCommit(longAgo, cb, `${LEDGER}^{tree}`, remote.git('rev-parse', LEDGER)));

  await handoff.claim(ca, { task: 'task' });
  expect(await notesAt(ca)).toEqual([]);
  expect((await handoff.verify(ca)).problems).toMatchObject([{ message: expect.stringContaining('had been revoked') }]);
  const kept = `refs/handoff-local/kept/${b.git('rev-parse', LEDGER)}`;
  expect((await handoff.sync(cb)).leftOut).toBe(1);
  expect(cb.warnings.join()).toContain(`git handoff sync --from ${kept}`);
  await b.rejects('key-revoked', () => handoff.note(cb, { task: 'task', text: 'Refused' }));

  await handoff.trustKey(ca, { publicKey: (await handoff.whoami(cb)).publicKey, name: 'b' });
  await handoff.sync(cb);
  await handoff.sync(cb, { from: kept });
  expect(await notesAt(cb)).toEqual(['Backdated']);
});

test('a revoked key cannot rebuild the ledger with its work ahead of the revocation', async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  const c = await joinStore(a, 'c');
  const cc = await c.connect();
  await handoff.sync(cb);
  await handoff.claim(cb, { task: 'task', offline: true });
  await handoff.revokeKey(ca, { fingerprint: 'b' });
  b.git('fetch', '-q');
  const ours = await readLedger(cb, b.git('rev-parse', LEDGER));
  const theirs = await readLedger(cb, remote.git('rev-parse', LEDGER));
  const appender = new Appender(cb, requireKey(cb), ours);
  await rebase(cb.repository.git, theirs, operationsMissingFrom(ours.board, theirs.board), appender);
  forcePush(b, (await appender.finish()).tip);
  // A clone that never saw the revocation in its true place cannot tell.
  await handoff.sync(cc);

  await a.rejects('remote-rewound', () => handoff.sync(ca));
  await handoff.sync(ca, { repair: true });
  await handoff.sync(cc, { repair: true });
  await handoff.sync(ca);
  expectSame(LEDGER, remote, a, c);
  expect((await taskAt(cc)).claim).toBeNull();
});

test('an envelope copied from another store stops writes until an admin voids it', async () => {
  const { box, a, b, ca, cb } = await sharedTask();
  const other = box.repo('other', 'machine-b');
  const there = await other.connect();
  await handoff.init(there);
  const [id] = (await handoff.add(there, { title: 'From elsewhere' })).receipt.envelopes;
  const path = other
    .git('ls-tree', '-r', '--name-only', LEDGER)
    .split('\n')
    .find((name) => name.endsWith(`${id}.json`));
  const [{ bytes }] = await readObjects(there.repository.git, [`${LEDGER}:${path}`]);
  const scratch = b.withEnv({ GIT_INDEX_FILE: `${box.path}/index` });
  scratch.git('read-tree', LEDGER);
  const blob = b.git('hash-object', '-w', '--stdin', { input: bytes });
  scratch.git('update-index', '--add', '--cacheinfo', `100644,${blob},${path}`);
  const commit = signedCommit(b, cb, scratch.git('write-tree'), LEDGER);
  forcePush(b, commit);
  await handoff.note(ca, { task: 'task', text: 'Unpushed' });

  const error = await a.rejects('invalid-commit', () => handoff.claim(ca, { task: 'task' }));
  expect(error.message).toContain('belongs to another store');
  expect(await problemsAt(ca)).toEqual(['invalid-commit']);
  await handoff.voidCommit(ca, { commit });
  await handoff.claim(cb, { task: 'task' });
  await syncAll(ca, cb);
  expect(await notesAt(cb)).toEqual(['Unpushed']);
  expect((await handoff.list(cb)).total).toBe(1);
});

test('a rewind changes nothing here, and the repair names the claim that it displaces', async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  remote.git('update-ref', LEDGER, `${LEDGER}~1`);
  await handoff.claim(cb, { task: 'task' });

  expect((await a.fails(7, 'remote-rewound', 'renew', 'task', '--as', 'claude')).hint).toContain('sync --repair');
  expect(await problemsAt(ca)).toEqual(['remote-rewound']);
  await handoff.note(ca, { task: 'task', text: 'Written meanwhile' });
  expect((await a.run('sync', '--repair')).stdout).toContain("Displaced the claim of 'codex' on 'task'.");
  await handoff.sync(cb);
  expectSame(LEDGER, remote, a, b);
  expect(await taskAt(cb)).toMatchObject({ claim: { agent: 'claude' }, notes: [{ text: 'Written meanwhile' }] });
  expect(cb.warnings.join()).toContain("the claim of 'task' by 'codex' was set aside");
  await b.rejects('claim-lost', () => handoff.renew(cb, { task: 'task' }));
});

test('pushing the ledger from before a revocation does not undo it', async () => {
  const { a, b, ca, cb } = await sharedTask();
  await handoff.revokeKey(ca, { fingerprint: 'b' });
  await handoff.note(cb, { task: 'task', text: 'After the revocation' });
  forcePush(b, LEDGER);
  await a.rejects('remote-rewound', () => handoff.claim(ca, { task: 'task' }));
  expect(await handoff.sync(ca, { repair: true })).toMatchObject({ restored: 1, leftOut: 1 });
  expect(await notesAt(ca)).toEqual([]);
  expect((await a.ok('trust', 'list')).keys.find(({ name }) => name === 'b').revoked).toBe(true);
});

test('what push --mirror wiped is put back, reports and notes too', async () => {
  const { box, remote, a, ca, cb } = await sharedTask();
  await handoff.claim(ca, { task: 'task' });
  await handoff.capture(ca, { task: 'task', command: ['git', 'version'] });
  await handoff.sync(ca);
  // The reports come back in a new commit, as their history is never sent to a remote that has none.
  const storeRefs = () => remote.git('for-each-ref', '--format=%(refname) %(tree)', 'refs/handoff', 'refs/notes');
  const [before, ledger] = [storeRefs(), remote.git('rev-parse', LEDGER)];
  box.clone(remote.path, 'plain', 'machine-plain').git('push', '-q', '--mirror');
  expect(storeRefs()).toBe('');

  a.git('fetch', '-q', '--prune');
  await a.rejects('remote-rewound', () => handoff.sync(ca));
  await a.rejects('remote-rewound', () => handoff.init(ca));
  // The clone that knows less repairs first.
  await handoff.sync(cb, { repair: true });
  await handoff.sync(ca, { repair: true });
  expect([storeRefs(), remote.git('rev-parse', LEDGER)]).toEqual([before, ledger]);
  await handoff.claim(cb, { task: 'task', takeover: true, reason: 'Work goes on' });
  expect(await handoff.verify(cb)).toMatchObject({ valid: true, reports: { intact: 1 } });
});

test('only an admin changes trust, never offline, and one admin always remains', async () => {
  const { box, a, b, ca, cb } = await sharedTask();
  const { publicKey, fingerprint } = await handoff.whoami(await box.repo('c', 'machine-c').connect());
  await b.rejects('not-admin', () => handoff.trustKey(cb, { publicKey, name: 'c' }));
  await a.rejects('usage', () => handoff.trustKey(ca, { publicKey, name: 'c', offline: true }));
  await a.rejects('last-admin', () => handoff.revokeKey(ca, { fingerprint: 'Tester' }));
  await a.rejects('key-not-found', () => handoff.revokeKey(ca, { fingerprint }));
  const file = a.write('../c.pub', `\uFEFF${publicKey} c@example\r\n`);
  expect((await a.ok('trust', 'add', file, '--name', 'c', '--admin')).key).toMatchObject({ fingerprint, admin: true });
  expect((await handoff.revokeKey(ca, { fingerprint: 'Tester' })).key.revoked).toBe(true);
});
