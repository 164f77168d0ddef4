import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { listIntents, saveIntent, settleIntent } from '../../lib/ledger/intents.js';
import { DAY } from '../../lib/limits.js';
import { redact } from '../../lib/sharing/redact.js';
import { backup } from '../../lib/upkeep/backup.js';
import { prune } from '../../lib/upkeep/prune.js';
import { restore } from '../../lib/upkeep/restore.js';
import { attach, everyObject, holding, reachable, readBack, TOKEN } from '../support/privacy.js';
import { sandbox, sharedStore, store } from '../support/sandbox.js';
import { REFUSE_LEDGER } from '../support/sharing.js';

describe('backup and restore', () => {
  test('a backup restored into a fresh clone verifies, and reads back every private report', async () => {
    const { a, box, remote } = await sharedStore({ reports: 'sealed' });
    const context = await holding(a);
    const texts = ['by request\r\n', TOKEN, 'sealed'];
    const digests = [
      await attach(context, texts[0], { private: true }),
      await attach(context, texts[1]),
      await attach(context, texts[2]),
    ];
    a.write('.git/handoff/memory/note.md', 'remembered');
    a.write('draft', 'uncommitted');
    await handoff.yieldTask(context, { task: 'task', carry: true });
    const file = join(box.path, 'store.backup');
    const { key } = await a.ok('backup', file, '--include-key');
    expect(statSync(file).mode & 0o777).toBe(0o600);

    const fresh = box.clone(remote.path, 'fresh', 'new-machine', '--config', 'core.autocrlf=input');
    expect(await fresh.ok('restore', file)).toMatchObject({ key, remote: 'origin' });
    expect(await handoff.verify(await fresh.connect())).toMatchObject({ valid: true, reports: { intact: 3 } });
    for (const [index, digest] of digests.entries()) expect(await readBack(fresh, digest)).toBe(texts[index]);
    expect(fresh.read('.git/handoff/memory/note.md')).toBe('remembered');
    expect(everyObject(a) + everyObject(fresh)).not.toMatch(new RegExp(`${TOKEN}|remembered|PRIVATE KEY`));
    await handoff.init(await fresh.connect(), { remote: 'origin' });
    await handoff.resume(await fresh.connect(), { task: 'task', apply: true });
    expect(fresh.read('draft')).toBe('uncommitted');
  });

  test('the key stays out unless asked for, and a bad file or another store changes nothing', async () => {
    const repo = await store();
    const file = join(repo.box.path, 'store.backup');
    await backup(await repo.connect(), { file });
    await repo.rejects('file-exists', async () => backup(await repo.connect(), { file }));
    await repo.rejects('usage', async () => backup(await repo.connect(), { file: '-' }));
    const fresh = repo.box.repo('fresh', 'new-machine');
    const context = await fresh.connect();
    const whole = readFileSync(file);
    const flipped = Buffer.from(whole);
    flipped[whole.length - 100] ^= 1;
    const renamed = Buffer.from(whole.toString('latin1').replace('handoff/ledger', 'handoff/ledgex'), 'latin1');
    for (const bytes of [whole.subarray(0, -1), whole.subarray(0, 50), flipped, renamed, '']) {
      writeFileSync(`${file}.bad`, bytes);
      await fresh.rejects('bad-backup', () => restore(context, { file: `${file}.bad` }));
    }
    expect(existsSync(join(fresh.path, '.git/handoff'))).toBe(false);
    expect(await restore(context, { file })).toMatchObject({ key: null, received: 1 });
    expect(existsSync(context.keyPath)).toBe(false);
    expect(context.warnings).toEqual([expect.stringContaining('no key that the store trusts')]);

    const other = repo.box.repo('other');
    await handoff.init(await other.connect());
    await other.rejects('other-store', async () => restore(await other.connect(), { file }));
  });

  test('restoring into a live store mends and adds, and undoes neither new work nor a redaction', async () => {
    const repo = await store();
    const context = await holding(repo);
    const early = repo.git('rev-parse', 'refs/handoff/ledger');
    const [kept, secret] = [await attach(context, 'kept', { private: true }), await attach(context, 'records')];
    await attach(context, 'records', { private: true });
    const file = join(repo.box.path, 'store.backup');
    await backup(context, { file });
    repo.git('update-ref', 'refs/handoff/ledger', early);
    await handoff.add(context, { title: 'Newer', id: 'newer' });
    expect((await restore(context, { file })).received).toBe(3);

    await redact(context, { sha256: secret, reason: 'Personal data' });
    repo.write(`.git/handoff/reports/${kept}`, 'damaged');
    await repo.rejects('report-corrupt', () => backup(context, { file, force: true }));
    await backup(context, { file: `${file}.2` });
    expect(context.warnings).toContain(`private report ${kept} is corrupt, and is left out`);
    expect(await restore(context, { file })).toMatchObject({ received: 0, files: 1 });
    expect(await readBack(repo, kept)).toBe('kept');
    expect(readdirSync(join(repo.path, '.git/handoff/reports'))).toEqual([kept]);
    expect(reachable(repo)).not.toContain('records');
    expect((await handoff.list(context)).total).toBe(2);
  });
});

test('prune removes what only finished tasks point at, and a dry run removes nothing', async () => {
  const { a, remote } = await sharedStore();
  const [work, reports] = [{}, {}];
  for (const task of ['finished', 'open']) {
    const holder = await holding(a, task);
    reports[task] = await attach(holder, `output of ${task}`, { task, private: true });
    reports.both = await attach(holder, 'output of both', { task, private: true });
    a.write('draft', task);
    work[task] = (await handoff.yieldTask(holder, { task, carry: true })).carried.commit;
  }
  const context = await a.connect();
  await handoff.abandon(context, { task: 'finished', reason: 'Not needed' });
  const { fingerprint: key } = await handoff.whoami(context);
  const intent = { key, agent: 'tester', verb: 'move', time: new Date().toISOString(), effect: { kind: 'worktree' } };
  settleIntent(context.repository, saveIntent(context.repository, { ...intent, operation: 'settled' }), 'happened');
  saveIntent(context.repository, { ...intent, operation: 'in-doubt' });

  await a.fails(2, 'usage', 'prune', '--reports-older-than', '30');
  const before = a.refs();
  const expected = { work: [work.finished], intents: ['settled'], reports: [reports.finished] };
  expect(await a.ok('prune', '--dry-run', '--reports-older-than', '0d')).toEqual({ ...expected, dryRun: true });
  expect(a.refs()).toBe(before);
  expect(await prune(context, { reportsOlderThanMs: DAY })).toEqual({ ...expected, dryRun: false, reports: [] });
  for (const repo of [a, remote])
    expect(repo.git('for-each-ref', '--format=%(objectname)', 'refs/handoff/work/')).toBe(work.open);
  const later = await a.connect('tester', { now: () => new Date(Date.now() + 2 * DAY) });
  expect(await prune(later, { reportsOlderThanMs: DAY })).toMatchObject({
    work: [],
    intents: [],
    reports: [reports.finished],
  });
  expect(readdirSync(join(a.path, '.git/handoff/reports')).sort()).toEqual([reports.both, reports.open].sort());
  expect(listIntents(context.repository, 'open')).toHaveLength(1);
});

test('work that reached the remote ahead of a failed yield is pruned there after a day', async () => {
  const { a, remote } = await sharedStore();
  const context = await holding(a);
  a.write('draft', 'Unfinished');
  remote.write('hooks/update', REFUSE_LEDGER, 0o755);
  await expect(handoff.yieldTask(context, { carry: true })).rejects.toMatchObject({ code: 'remote-declined' });
  await prune(context);
  expect(remote.refs()).toContain('refs/handoff/work/');
  await prune({ ...context, now: () => new Date(Date.now() + 2 * DAY) });
  expect(remote.refs() + a.refs()).not.toContain('/work/');
});

test('uninstall gives back the config and hooks as they were, and keeps the data until it is purged', async () => {
  const box = sandbox();
  const [remote, repo] = [box.bare(), box.repo()];
  repo.git('remote', 'add', 'origin', remote.path);
  repo.git('config', 'handoff.timeout', '30');
  repo.write('.git/hooks/pre-push', '#!/bin/sh\necho mine\n', 0o755);
  const installed = () => [
    repo.read('.git/config'),
    repo.read('.git/hooks/pre-push'),
    readdirSync(join(repo.path, '.git/hooks')),
  ];
  const [before, refs] = [installed(), repo.git('for-each-ref')];
  await handoff.init(await repo.connect(), { remote: 'origin' });
  const digest = await attach(await holding(repo), 'kept', { private: true });
  expect(installed()).not.toEqual(before);

  await repo.ok('setup', 'claude');
  expect(repo.git('status', '--porcelain')).not.toBe('');

  await handoff.uninstall(await repo.connect());
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(installed()).toEqual(before);
  expect(await readBack(repo, digest)).toBe('kept');
  const shared = remote.refs();
  await repo.ok('uninstall', '--purge');
  expect([repo.git('for-each-ref'), existsSync(join(repo.path, '.git/handoff')), remote.refs()]).toEqual([
    refs,
    false,
    shared,
  ]);
});
