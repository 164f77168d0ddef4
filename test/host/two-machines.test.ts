import { afterAll, beforeAll, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { Project, REQUIRE } from '../support/landing.js';
import { eventually } from '../support/processes.js';
import { joinStore, sandbox } from '../support/sandbox.js';
import { startGitea } from './gitea.js';

const CHECK = ['git', 'grep', '-q', 'fixed'];
let gitea;

beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

async function hostedProject(name) {
  const hosted = await gitea.createRepository(name);
  const a = sandbox().repo('a', 'machine-a');
  a.git('remote', 'add', 'origin', hosted.cloneUrl);
  a.git('push', '-q', '-u', 'origin', 'main');
  return { hosted, a };
}

test('a task is handed from one machine to another', async () => {
  const { hosted, a } = await hostedProject('handoff');
  const { store } = await a.ok('init', '--remote', 'origin');
  const b = a.box.clone(hosted.cloneUrl, 'b', 'machine-b');
  expect(await b.ok('init', '--expect', store)).toMatchObject({ outcome: 'joined', trusted: false });
  await a.ok('trust', 'add', (await b.ok('whoami')).publicKey, '--name', 'b');

  await a.ok('add', 'Fix the login redirect', '--id', 'login', '--require', CHECK.join(' '));
  await a.ok('claim', 'login', '--as', 'claude');
  await b.fails(3, 'task-not-found', 'show', 'login');
  b.git('fetch', '-q');
  expect((await b.ok('show', 'login')).task.claim.agent).toBe('claude');
  const { report } = await a.ok('capture', 'login', '--as', 'claude', '--', 'git', 'log', '--format=%s');
  await a.ok('yield', 'login', '--as', 'claude', '--to', 'codex', '--next', 'Say that it is fixed');

  expect((await b.ok('resume', 'login', '--as', 'codex')).task.claim).toMatchObject({ agent: 'codex', generation: 2 });
  expect((await b.run('cat', report.sha256)).stdout).toBe('Start\n');
  b.write('README.md', 'fixed\n');
  b.commit('Fix the redirect');
  await b.ok('capture', 'login', '--as', 'codex', '--', ...CHECK);
  await b.ok('done', 'login', '--as', 'codex');
  await b.ok('note', 'login', 'This travels with the code');
  b.git('push', '-q');

  a.git('pull', '-q');
  expect((await a.ok('show', 'login')).task).toMatchObject({
    state: 'done',
    notes: [{ text: 'This travels with the code' }],
  });
  await a.ok('sync');
  await a.ok('verify');
  expect(a.git('notes', '--ref=handoff', 'show', 'HEAD')).toContain('login');
  expect(a.git('rev-parse', 'refs/handoff/ledger')).toBe(b.git('rev-parse', 'refs/handoff/ledger'));
});

test('of two machines that claim at once, one wins', async () => {
  const { a } = await hostedProject('race');
  await a.ok('init', '--remote', 'origin');
  await a.ok('add', 'Wanted', '--id', 'wanted');
  const b = await joinStore(a, 'b');
  const replies = await Promise.all([a, b].map((clone) => clone.json('claim', 'wanted')));
  expect(replies.map(({ status }) => status).sort()).toEqual([0, 3]);
});

test('the host takes custom refs and notes, and a rewind there is repaired', async () => {
  const { a } = await hostedProject('rewind');
  await a.ok('init', '--remote', 'origin');
  const { checks } = await a.ok('doctor', '--probe');
  expect(checks.filter(({ name }) => name === 'probe').map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  await a.ok('add', 'Kept', '--id', 'kept', '--claim');
  a.git('push', '-q', '--no-verify', 'origin', '+refs/handoff/ledger~1:refs/handoff/ledger');
  await a.fails(7, 'remote-rewound', 'sync');
  expect((await a.ok('sync', '--repair')).restored).toBe(2);
});

test('the store can live in branches', async () => {
  const { hosted, a } = await hostedProject('branches');
  a.git('config', 'handoff.refPrefix', 'refs/heads/handoff/');
  await a.ok('init', '--remote', 'origin');
  await a.ok('add', 'Seen', '--id', 'seen');
  const b = await joinStore(a, 'b');
  expect((await handoff.claim(await b.connect(), { task: 'seen' })).receipt.provisional).toBe(false);
  const ref = await gitea.api('GET', `/repos/${hosted.path}/git/refs/heads/handoff/ledger`);
  expect([ref].flat()[0].object.sha).toBe(b.git('rev-parse', 'refs/handoff/ledger'));
});

test('work lands directly, and through a squashed pull request once the branch is protected', async () => {
  const { hosted, a } = await hostedProject('landing');
  await a.ok('init', '--remote', 'origin');
  const p = await Project.in(a, [REQUIRE], { shared: true });
  const api = (method, path, body) => gitea.api(method, `/repos/${hosted.path}/${path}`, body);
  const hostedTip = async () => (await api('GET', 'git/refs/heads/main'))[0].object.sha;
  await p.submitted('direct', { one: '' });
  expect((await p.land()).landed).toEqual([{ task: 'direct', commit: await hostedTip() }]);

  await api('POST', 'branch_protections', { rule_name: 'main', enable_push: false });
  await p.submitted('guarded', { two: '' }, { from: 'origin/main' });
  await p.landFails('target-refused');
  await handoff.close(p.worker, { task: 'guarded' });
  await handoff.claim(p.worker, { task: 'guarded' });
  await p.submit('guarded', { push: true });
  const { number } = await api('POST', 'pulls', { head: 'guarded', base: 'main', title: 'Guarded' });
  await p.landFails('nothing-to-land');
  // Gitea refuses until it has worked out whether the pull request merges, and then answers with no body.
  await eventually(async () => {
    await api('POST', `pulls/${number}/merge`, { Do: 'squash' }).catch(() => {});
    return (await api('GET', `pulls/${number}`)).merged;
  }).toBe(true);
  expect((await p.land()).landed).toEqual([{ task: 'guarded', commit: await hostedTip() }]);
  expect(await handoff.check(p.person, { revision: 'origin/main' })).toMatchObject({ passed: true });
});
