import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { httpRemote } from '../support/http-remote.js';
import { joinStore, sandbox, store } from '../support/sandbox.js';
import {
  expectSame,
  LEDGER,
  notesAt,
  problemsAt,
  REFUSE_LEDGER,
  sharedTask,
  syncAll,
  taskAt,
} from '../support/sharing.js';

const NOTES = 'refs/notes/handoff';
const observe = (context, word) => handoff.capture(context, { command: ['git', 'rev-parse', '--sq-quote', word] });

test.each([
  ['claude', [0, 1, 2]],
  ['pi', [2, 1, 0]],
])('clones that worked offline converge when %s syncs first', async (winner, order) => {
  const { remote, a, b, ca, cb } = await sharedTask();
  const c = await joinStore(a, 'c');
  const contexts = [ca, cb, await c.connect('pi')];
  const digests = [];
  for (const context of contexts) {
    expect((await handoff.claim(context, { task: 'task', offline: true })).receipt.provisional).toBe(true);
    digests.push((await observe(context, context.agent)).report.sha256);
    await handoff.note(context, { task: 'task', text: context.agent });
    await handoff.add(context, { title: context.agent, id: 'twin' });
  }
  const inOrder = order.map((index) => contexts[index]);
  await syncAll(...inOrder, ...inOrder);

  expectSame(LEDGER, remote, a, b, c);
  expectSame(NOTES, remote, a, b, c);
  expect((await taskAt(cb)).claim.agent).toBe(winner);
  expect(await notesAt(cb)).toEqual(inOrder.map(({ agent }) => agent));
  expect((await handoff.list(cb)).total).toBe(4);
  expect(await handoff.verify(inOrder[0])).toMatchObject({ valid: true, reports: { intact: 3 } });
  // codex lost in either order.
  expect(cb.warnings.join('\n')).toContain("the claim of 'task' by 'codex' was set aside");
  expect((await handoff.status(cb)).setAside.map(({ type }) => type)).toContain('claim');
  expect((await a.run('show', 'task')).stdout).toContain(digests[1].slice(0, 7));
  await b.rejects('claim-lost', () => handoff.release(cb, { task: 'task' }));
});

test("a stale clone's edit and note join what is new at the remote", async () => {
  const { a, ca, cb } = await sharedTask();
  await handoff.add(ca, { title: 'Newer', id: 'newer' });
  await handoff.claim(ca, { task: 'newer', offline: true });
  await handoff.claim(cb, { task: 'task' });
  const digests = [await observe(ca, 'one'), await observe(cb, 'two')].map(({ report }) => report.sha256);
  await handoff.edit(cb, { task: 'task', title: 'Edited' });
  await syncAll(ca, cb, ca);
  expect((await handoff.list(ca)).tasks.map(({ title }) => title).sort()).toEqual(['Edited', 'Newer']);
  for (const digest of digests) expect(a.git('notes', `--ref=${NOTES}`, 'show', 'HEAD')).toContain(digest.slice(0, 12));
});

test('refs pushed by name with no hook show after a plain fetch, and pruning loses nothing', async () => {
  const { a, b, ca, cb } = await sharedTask();
  await handoff.note(ca, { task: 'task', text: 'Pushed' });
  await handoff.note(cb, { task: 'task', text: 'Unpushed' });
  a.git('push', '-q', '--no-verify', 'origin', 'refs/handoff/*:refs/handoff/*');
  b.git('fetch', '-q', '--prune', '--prune-tags');
  const before = b.refs();
  expect(await notesAt(cb)).toEqual(['Pushed', 'Unpushed']);
  expect(b.refs()).toBe(before);
  for (const command of ['status', 'ready'])
    expect((await b.run(command)).stdout).toMatch(/origin: last synced .*, 1 unpushed operation\./);
  expect(await handoff.sync(cb)).toMatchObject({ received: 1, sent: 1 });
});

test.each(['--depth=1', '--filter=blob:none'])('a clone made with %s loses nothing', async (flag) => {
  const { remote, a, ca } = await sharedTask();
  remote.git('config', 'uploadpack.allowFilter', 'true');
  a.git('remote', 'set-url', 'origin', `file://${remote.path}`);
  a.commit();
  a.git('push', '-q', '--no-verify');
  const c = await joinStore(a, 'c', flag);
  const cc = await c.connect();
  await handoff.note(cc, { task: 'task', text: 'Unpushed' });
  await handoff.note(ca, { task: 'task', text: 'Pushed' });
  await handoff.add(ca, { title: 'Another', claim: true });
  const { report } = await observe(ca, 'one');
  await handoff.sync(ca);

  c.git('fetch', '-q', flag);
  const error = await c.rejects('missing-objects', () => taskAt(cc));
  expect(error).toMatchObject({ kind: 'unavailable', hint: expect.stringContaining('git handoff sync') });
  await handoff.claim(cc, { task: 'task' });
  await handoff.sync(cc);
  expect(await notesAt(cc)).toEqual(['Pushed', 'Unpushed']);
  expect((await c.run('cat', report.sha256)).stdout).toContain('one');
  expect(await problemsAt(cc)).toEqual([]);
  expect(c.git('rev-list', '--count', 'origin/main')).toBe(flag === '--depth=1' ? '1' : '2');
});

test('a sandbox that cannot push hands its ledger over as a bundle or a ref', async () => {
  const { box, a, b, ca, cb } = await sharedTask();
  await handoff.claim(cb, { task: 'task', offline: true });
  await observe(cb, 'one');
  const bundle = join(box.path, 'sandbox.bundle');
  b.git('bundle', 'create', '-q', bundle, '--glob=refs/handoff/*');
  expect(await a.ok('sync', '--from', bundle)).toMatchObject({ received: 2, sent: 2 });
  expect(await handoff.verify(ca)).toMatchObject({ valid: true, reports: { intact: 1 } });

  await handoff.note(cb, { task: 'task', text: 'Later' });
  a.git('fetch', '-q', b.path, `${LEDGER}:refs/sandbox/ledger`);
  expect(await handoff.sync(ca, { from: 'refs/sandbox/ledger', offline: true })).toMatchObject({
    received: 1,
    sent: 0,
  });
  await syncAll(ca, cb);
  expectSame(LEDGER, a, b);
  expect((await handoff.renew(cb, { task: 'task' })).receipt.provisional).toBe(false);

  for (const from of ['README.md', 'nowhere', 'main'])
    await a.rejects('unreadable-copy', () => handoff.sync(ca, { from }));
  const other = await store();
  await a.rejects('other-store', () => handoff.sync(ca, { from: other.path }));
  await a.rejects('usage', () => handoff.sync(ca, { offline: true }));
});

test("the user's own transport settings apply, and their tags and FETCH_HEAD are left alone", async () => {
  const { box, remote, a, ca } = await sharedTask();
  const ssh = a.write('../ssh', '#!/bin/sh\necho "$2" >>"$0.log"\nexec sh -c "$2"\n', 0o755);
  const viaSsh = a.withEnv({ GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: 'simple' });
  const server = await httpRemote(remote, [], { login: 'me:pass' });
  a.git('remote', 'set-url', 'origin', 'project:');
  a.git('config', `url.${server.url}.insteadOf`, 'project:');
  a.git('config', 'credential.helper', '!echo username=me; echo password=pass; :');
  a.git('config', 'remote.origin.pushurl', `localhost:${remote.path}`);
  a.git('config', 'push.followTags', 'true');
  a.git('config', 'push.recurseSubmodules', 'only');
  a.git('tag', '-a', '-m', 'Unreleased', 'v1');
  a.write('.git/FETCH_HEAD', 'mine\n');
  await viaSsh.ok('claim', 'task');
  expect(a.read('../ssh.log')).toContain('git-receive-pack');
  expectSame(LEDGER, remote, a);
  expect(remote.git('tag')).toBe('');
  expect(a.read('.git/FETCH_HEAD')).toBe('mine\n');

  // A push that could not even start leaves nothing in doubt.
  a.git('config', 'remote.origin.pushurl', join(box.path, 'gone'));
  await a.rejects('remote-unreachable', () => handoff.claim(ca, { task: 'task', takeover: true, reason: 'Stuck' }));
  expect((await handoff.reconcile(ca)).operations).toEqual([]);
});

test('with no way to ask the home remote, ownership changes only with --offline', async () => {
  const { a } = await sharedTask();
  a.git('remote', 'set-url', 'origin', join(a.box.path, 'gone'));
  expect((await a.fails(7, 'remote-unreachable', 'claim', 'task')).hint).toContain('--offline');
  a.git('config', 'handoff.timeout', 'soon');
  await a.fails(2, 'invalid-config', 'claim', 'task');
  a.git('config', '--remove-section', 'handoff');
  await a.fails(7, 'no-home-remote', 'claim', 'task');
  expect(await a.json('claim', 'task', '--offline')).toMatchObject({
    data: { receipt: { provisional: true } },
    warnings: [expect.stringContaining('provisional')],
  });
});

test('a remote that refuses the ledger wins no claim, and a lock that was left there is named', async () => {
  const { remote, a, ca } = await sharedTask();
  const claim = () => a.rejects('remote-declined', () => handoff.claim(ca, { task: 'task' }));
  const lock = remote.write(`${LEDGER}.lock`, '');
  expect((await claim()).message).toContain('ledger.lock');
  rmSync(lock);
  remote.write('hooks/update', REFUSE_LEDGER, 0o755);
  expect((await claim()).hint).toContain("run 'git handoff doctor --probe'");
  expect((await handoff.show(ca, { task: 'task' })).task.state).toBe('open');
});

test('a host that takes only branches gets no store, and the way round works', async () => {
  const box = sandbox();
  const remote = box.bare();
  remote.write('hooks/update', '#!/bin/sh\ncase "$1" in refs/heads/*) ;; *) exit 1 ;; esac\n', 0o755);
  const a = box.repo('a', 'machine-a');
  a.git('remote', 'add', 'origin', remote.path);
  a.git('push', '-q', '-u', 'origin', 'main', 'main:refs/heads/handoff/mine');
  const ca = await a.connect();
  await handoff.init(ca, { local: true });
  const error = await a.rejects('remote-declined', () => handoff.init(ca, { remote: 'origin' }));
  expect(error.hint).toContain('git config handoff.refPrefix refs/heads/handoff/');
  const { checks } = await handoff.doctor(ca, { probe: true });
  expect(checks.find(({ name }) => name === 'probe')).toMatchObject({
    status: 'fail',
    remedy: expect.stringContaining('handoff.refPrefix'),
  });

  a.git('config', 'handoff.refPrefix', 'refs/heads/handoff/');
  const again = await a.connect();
  await handoff.init(again, { remote: 'origin' });
  await handoff.add(again, { title: 'A task', id: 'task' });
  const cb = await (await joinStore(a, 'b')).connect();
  await handoff.claim(cb, { task: 'task' });
  await observe(cb, 'one');
  await handoff.sync(cb);
  const branches = () => remote.git('for-each-ref', '--format=%(refname:short)').split('\n');
  expect(branches()).toEqual(['handoff/ledger', 'handoff/mine', 'handoff/notes', 'handoff/reports', 'main']);
  await handoff.init(again, { refound: true });
  expect(branches()).toEqual(['handoff/ledger', 'handoff/mine', 'main']);
  expect([...again.warnings, ...cb.warnings]).toEqual([]);
});
