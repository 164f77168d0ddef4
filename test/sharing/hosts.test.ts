// Hosts differ in how they say no.
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { httpRemote } from '../support/http-remote.js';
import { sandbox } from '../support/sandbox.js';
import { LEDGER, sharedTask, taskAt } from '../support/sharing.js';

/** A remote's `update` hook. */
const ONLY_ADA = `#!/bin/sh\n! git log --format='%ae %ce' "$3" --not --all | grep -vx 'ada@example.com ada@example.com'\n`;

test('an HTTP 401, 403 or 413 on a push is a refusal, and leaves nothing in doubt', async () => {
  const { remote, a } = await sharedTask();
  const server = await httpRemote(remote, [a]);
  const context = await a.withEnv({ GIT_TERMINAL_PROMPT: '0' }).connect();
  for (const status of [401, 403, 413]) {
    server.refuse(status, 'refs/handoff/');
    const error = await a.rejects('remote-declined', () => handoff.claim(context, { task: 'task' }));
    expect(error.hint).toContain('sync --from');
    expect((await handoff.reconcile(context)).operations).toEqual([]);
  }
  server.refuse(403, 'refs/handoff/');
  const { checks } = await handoff.doctor(context, { probe: true });
  expect(checks.find(({ name }) => name === 'probe').remedy).toContain('it takes branches');
});

test('handoff.email is the address on every commit that reaches the remote', async () => {
  const { remote, a, ca } = await sharedTask();
  remote.write('hooks/update', ONLY_ADA, 0o755);
  await handoff.add(ca, { title: 'From before the setting' });
  expect((await a.rejects('remote-declined', () => handoff.claim(ca, { task: 'task' }))).hint).toContain(
    'handoff.email',
  );
  a.git('config', 'handoff.email', 'ada@example.com');
  const context = await a.connect();
  await handoff.claim(context, { task: 'task' });
  await handoff.capture(context, { task: 'task', command: ['git', 'version'] });
  a.write('unfinished.txt', 'Work');
  await handoff.yieldTask(context, { task: 'task', carry: true });
  for (const _again of [1, 2]) await handoff.publish(context, { push: true });
  expect(context.warnings).toEqual([]);
  expect(remote.refs()).toMatch(/reports.*work.*handoff-board.*notes/s);
  a.git('config', 'handoff.email', 'Ada <ada@example.com>');
  await a.rejects('invalid-config', () => a.connect());
});

test('a store from before handoff.email was set is shared whole, under that address', async () => {
  const box = sandbox();
  const [remote, repo] = [box.bare(), box.repo()];
  repo.git('remote', 'add', 'origin', remote.path);
  remote.write('hooks/update', ONLY_ADA, 0o755);
  const before = await repo.connect();
  const { store } = await handoff.init(before);
  await handoff.add(before, { title: 'A task', id: 'task', claim: true });
  await handoff.capture(before, { task: 'task', command: ['git', 'version'] });
  await expect(handoff.init(before, { remote: 'origin' })).rejects.toMatchObject({ code: 'remote-declined' });
  expect(remote.refs()).toBe('');
  repo.git('config', 'handoff.email', 'ada@example.com');
  const context = await repo.connect();
  await handoff.init(context, { remote: 'origin' });
  expect(context.warnings).toEqual([]);
  expect(remote.refs()).toMatch(/ledger.*reports.*notes/s);
  const shared = await repo.connect();
  expect(await handoff.verify(shared)).toMatchObject({ valid: true, store });
  await handoff.release(shared, { task: 'task' });
});

test("a lost race is told from a refusal by the ref, and not by the host's words", async () => {
  const { remote, a, ca, cb } = await sharedTask();
  const base = remote.git('rev-parse', LEDGER);
  await handoff.add(cb, { title: 'Other', id: 'other' });
  await handoff.claim(cb, { task: 'other' });
  const rival = remote.git('rev-parse', LEDGER);
  remote.git('update-ref', LEDGER, base);
  const loseOnce = `#!/bin/sh\nrm "$0"\ngit update-ref ${LEDGER} ${rival}\necho 'TF401028: updated by another client'\nexit 1\n`;
  remote.write('hooks/update', loseOnce, 0o755);
  await handoff.claim(ca, { task: 'task' });
  expect([(await taskAt(ca)).state, (await taskAt(ca, 'other')).state]).toEqual(['claimed', 'claimed']);

  // git words this refusal as it words a lost race: "failed to update ref".
  remote.write('refs/handoff/reports/in-the-way', `${base}\n`);
  await handoff.capture(ca, { task: 'task', command: ['git', 'version'] });
  expect((await handoff.sync(ca)).reportsLeft).toMatchObject([{ why: expect.stringContaining('refused') }]);
  expect(a.git('rev-parse', LEDGER)).toBe(remote.git('rev-parse', LEDGER));
});
