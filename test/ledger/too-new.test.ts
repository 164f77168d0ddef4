// A newer program has written to the store. This one must say so, vouch for nothing, and lose nothing.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { transact } from '../../lib/ledger/transaction.js';
import { prePush } from '../../lib/sharing/pre-push.js';
import { preReceive } from '../../lib/sharing/pre-receive.js';
import { handedOff } from '../agents/events.js';
import { expectSame, LEDGER, problemsAt, sharedTask, taskAt } from '../support/sharing.js';

function upgrade(context) {
  const statement = { type: 'upgrade', subject: null, preconditions: {}, body: { format: 2 } };
  return transact(context, { verb: 'upgrade', request: {}, ownership: true, decide: () => [statement] });
}

/** A commit on the ledger that is signed by the caller's key and adds this payload, or else deletes every file. */
function commitAsNewer(place, { keyPath }, payload) {
  const scratch = place.withEnv({ GIT_INDEX_FILE: `${place.box.path}/index` });
  scratch.git('read-tree', payload ? LEDGER : '--empty');
  if (payload) {
    const blob = place.git('hash-object', '-w', '--stdin', { input: JSON.stringify({ payload, signature: '' }) });
    scratch.git('update-index', '--add', '--cacheinfo', `100644,${blob},store/${'a'.repeat(64)}.json`);
  }
  const signing = ['-c', 'gpg.format=ssh', '-c', `user.signingKey=${keyPath}`];
  return place.git(...signing, 'commit-tree', '-S', '-p', LEDGER, '-m', 'Newer', scratch.git('write-tree'));
}

function pushAsNewer(place, context, payload) {
  const commit = commitAsNewer(place, context, payload);
  place.git('push', '-q', '--no-verify', 'origin', `${commit}:${LEDGER}`);
  return commit;
}

async function refusesAll(place, context, hook, [before, after]) {
  const refusals = [
    () => handoff.sync(context),
    () => handoff.sync(context, { repair: true }),
    () => handoff.ready(context),
    () => handoff.list(context),
    () => handoff.check(context),
    () => handoff.prune(context),
    () => handoff.claim(context, { task: 'task' }),
    () => handoff.init(context, { refound: true }),
    () => prePush(context, { remote: 'origin', updates: `${LEDGER} ${before} ${LEDGER} ${after}\n` }),
    () => preReceive(hook, { updates: `${before} ${after} ${LEDGER}\n` }),
    () => preReceive(hook, { updates: `${after} ${before} ${LEDGER}\n` }),
  ];
  for (const refusal of refusals) {
    const { message, hint } = await place.rejects('format-too-new', refusal);
    expect(`${message} ${hint}`).toMatch(/newer git-handoff/);
    expect(hint).not.toMatch(/void/);
  }
  expect(await problemsAt(context)).toEqual(['format-too-new']);
}

test('after an upgrade, unpushed work stays, and nothing that follows is vouched for', async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  await handoff.add(cb, { title: 'Unpushed', id: 'mine' });
  const own = b.git('rev-parse', LEDGER);
  await upgrade(ca);
  await b.rejects('format-too-new', () => handoff.sync(cb));
  await b.rejects('format-too-new', () => handoff.ready(cb));
  expect((await taskAt(cb, 'mine')).title).toBe('Unpushed');

  const update = [a.git('rev-parse', LEDGER), pushAsNewer(a, ca, null)];
  await refusesAll(b, cb, await remote.connect(), update);
  expect([b.git('rev-parse', LEDGER), remote.git('rev-parse', LEDGER)]).toEqual([own, update[1]]);
  expect((await handoff.log(cb, { task: 'mine' })).entries).toMatchObject([{ type: 'add', setAside: null }]);
});

test('an envelope of an unknown type asks for a newer program, though an admin can still void it', async () => {
  const { remote, a, b, ca, cb } = await sharedTask();
  const update = [a.git('rev-parse', LEDGER), pushAsNewer(a, ca, { format: 1, type: 'review' })];
  await refusesAll(b, cb, await remote.connect(), update);
  await handoff.voidCommit(ca, { commit: update[1] });
  await handoff.sync(cb);
  expectSame(LEDGER, remote, a, b);
});

test("a newer program's unpushed commit in this clone is not dropped by a sync", async () => {
  const { a, ca, cb } = await sharedTask();
  a.git('update-ref', LEDGER, commitAsNewer(a, ca, { format: 2, type: 'note' }));
  await handoff.claim(cb, { task: 'task' });
  await a.rejects('format-too-new', () => handoff.sync(ca));
});

test('the guard keeps a handed-off worktree closed, whether or not the board is cached', async () => {
  const { repo, claude } = await handedOff();
  repo.git('update-ref', LEDGER, commitAsNewer(repo, await claude.context(), { format: 2, type: 'resume' }));
  for (const board of ['replayed', 'cached']) expect(await claude.denial(), board).toContain('a newer git-handoff');
});
