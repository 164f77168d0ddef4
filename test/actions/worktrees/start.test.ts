import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { claimedTask, placeAt, surroundings } from '../../support/worktrees.js';

const MOVE = ['move', 'login', '--branch', 'fix', '--as', 'claude', '--to', 'worker', '--start', '--operation', 'go'];
const RESUME = 'git handoff resume >/dev/null';

/** The agent 'worker' is a script that first notes where it was started. */
async function withWorker(script) {
  const { repo, claude } = await claimedTask();
  const folder = repo.box.folder('worker');
  const program = folder.write('run', `#!/bin/sh -e\npwd >>'${folder.path}/starts'\n${script}\n`, 0o755);
  repo.git('config', 'handoff.runner.worker.command', program);
  return { repo, claude, starts: () => folder.read('starts').trim().split('\n') };
}

/** Runs the move, and signals it once the worker is running. The worker says so by holding a connection open. */
async function interruptedMove(signal) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const worker = await withWorker(`exec node -e 'net.connect(${server.address().port}, "127.0.0.1")'`);
  const running = worker.repo.run(...MOVE);
  const [connection] = await once(server, 'connection');
  running.child.kill(signal);
  await once(connection.resume(), 'close');
  return { ...worker, ended: await running };
}

test('move starts the continuation once, in the new worktree', async () => {
  const { repo, starts } = await withWorker(`${RESUME}; cat`);
  const { run, task, worktree } = await repo.ok(...MOVE);
  expect(run).toMatchObject({ outcome: 'replied', text: expect.stringContaining('resume login --as worker') });
  expect(task.claim).toMatchObject({ agent: 'worker', branch: 'fix' });
  expect((await repo.ok(...MOVE)).run).toMatchObject({ outcome: 'replied', replayed: true });
  expect(starts()).toEqual([worktree.path]);
  expect((await repo.ok('reconcile')).operations).toEqual([]);
});

test("delegate starts the child in its parent's worktree, once, however many repeat it at the same time", async () => {
  const { repo, claude, starts } = await withWorker(`${RESUME}; git handoff block tests --reason 'No database'`);
  const context = await repo.connect('claude');
  const request = { title: 'Test it', id: 'tests', to: 'worker', operation: 'ask' };
  await Promise.all([1, 2, 3].map(() => handoff.delegate(context, request, handoff.starterFor(context, 'worker'))));
  expect(starts()).toEqual([repo.path]);
  expect((await handoff.wait(claude)).results).toMatchObject([{ agent: 'worker', text: 'No database' }]);
});

test("under a policy, the agent is told to submit, and may run the target's commands but not its worktree's", async () => {
  const { repo, claude } = await claimedTask();
  repo.write('.handoffconfig', '[handoff]\nrequire = make all\n');
  repo.git('add', '.handoffconfig');
  repo.git('commit', '-m', 'Add a policy');
  repo.write('.handoffconfig', '[handoff]\nrequire = make other\n');
  const run = vi.fn(async () => ({ outcome: 'replied', exitStatus: 0, text: '' }));
  const request = { title: 'Test it', id: 'tests', to: 'worker', require: ['make tests'] };
  await handoff.delegate(claude, request, { agent: 'worker', assertReady() {}, run });
  const [, prompt, { required }] = run.mock.calls[0];
  expect(prompt).toContain('git handoff submit tests');
  expect(required.map((words) => words.join(' '))).toEqual(['make all', 'make tests']);
});

test('without a runner that could start, nothing is made', async () => {
  const { repo } = await claimedTask();
  const before = surroundings(repo);
  await repo.fails(3, 'no-runner', ...MOVE);
  repo.git('config', 'handoff.runner.worker.command', 'no-such-program');
  await repo.fails(
    3,
    'agent-not-installed',
    'delegate',
    '--title',
    'Test',
    '--as',
    'claude',
    '--to',
    'worker',
    '--start',
  );
  expect(surroundings(repo)).toEqual(before);
});

test('a runner that fails after it resumed is not retried, and the printed command recovers its work', async () => {
  const { repo, starts } = await withWorker(`${RESUME}; echo half >draft; exit 9`);
  const { status, stdout } = await repo.run(...MOVE);
  expect([status, stdout]).toEqual([1, expect.stringContaining('worker failed.')]);
  expect(await repo.json(...MOVE)).toMatchObject({ status: 1, data: { run: { exitStatus: 9, replayed: true } } });
  expect(starts()).toHaveLength(1);

  expect((await repo.exec('sh', ['-c', stdout.trim().split('\n').at(-1)])).status).toBe(0);
  const codex = await placeAt(repo, starts()[0]).connect('codex');
  const resumed = await handoff.resume(codex, { acknowledge: ['degraded'] });
  expect(resumed.handoff.changes.paths).toMatchObject([{ path: 'draft' }]);
});

test('a runner that is stopped leaves the handoff waiting', async () => {
  const { repo, ended } = await interruptedMove('SIGINT');
  expect([ended.status, ended.stdout]).toEqual([1, expect.stringContaining('worker was stopped.')]);
  const worker = await placeAt(repo, join(repo.box.path, 'repo-fix')).connect('worker');
  expect((await handoff.resume(worker)).task.state).toBe('claimed');
});

test('after a kill the run is unknown and is never started again, and the handoff still waits', async () => {
  const { repo, starts } = await interruptedMove('SIGKILL');
  expect(await repo.json(...MOVE)).toMatchObject({ status: 7, data: { run: { outcome: 'unknown' } } });
  expect(await repo.json('reconcile')).toMatchObject({ status: 7, data: { operations: [{ operation: 'go' }] } });
  expect(starts()).toHaveLength(1);
  await handoff.resume(await placeAt(repo, starts()[0]).connect('worker'));
  expect((await repo.ok('reconcile', 'go')).operations).toMatchObject([{ outcome: 'happened' }]);
});
