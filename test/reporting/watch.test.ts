import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { execute } from '../../lib/cli/commands/watch.js';
import * as handoff from '../../lib/index.js';
import { project } from '../support/landing.js';
import { eventually, isAlive } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

function watching(place, ...flags) {
  const running = place.run('watch', '--json', ...flags);
  const said = { stdout: '', stderr: '' };
  for (const stream of Object.keys(said)) running.child[stream].on('data', (chunk) => (said[stream] += chunk));
  onTestFinished(() => running.child.kill('SIGKILL'));
  const events = () =>
    said.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return {
    said,
    events,
    names: () => events().map(({ event, task }) => `${event} ${task}`),
    stop: () => running.child.kill('SIGINT') && running,
  };
}

test('it follows another machine through an outage, and --since goes on even inside one landing', async () => {
  const p = await project([], { shared: true });
  const first = watching(p.b, '--since', '0', '--event', 'question,answered,submitted,approved,rejected,landed');
  await p.start('one', { one: '' });
  await handoff.block(p.worker, { reason: 'Which?', human: true });
  await eventually(first.names).toEqual(['question one']);
  renameSync(p.remote.path, `${p.remote.path}.away`);
  await eventually(() => first.said.stderr).toContain('trying again');
  renameSync(`${p.remote.path}.away`, p.remote.path);
  await handoff.answer(p.person, { task: 'one', text: 'That' });
  await p.resubmit('one', { one: '1' });
  await handoff.approve(p.person, { task: 'one' });
  await p.submitted('two', { two: '' });
  await p.land();
  const all = [
    'question one',
    'answered one',
    'submitted one',
    'approved one',
    'submitted two',
    'landed one',
    'landed two',
  ];
  await eventually(first.names).toEqual(all);
  expect((await first.stop()).status).toBe(0);

  const second = watching(p.repo, '--since', String(first.events()[5].sequence));
  await eventually(second.events).toEqual([first.events()[6]]);
  await p.repo.fails(2, 'invalid-field', 'watch', '--since', '9999');
});

test('--exec gets each event on standard input, and one that fails stops nothing', async () => {
  const p = await project();
  const title = '$(touch pwned); `touch pwned`';
  const watcher = watching(p.repo, '--since', '0', '--exec', 'cat >> ../events; echo noise; false');
  for (const id of ['one', 'two']) await handoff.add(p.person, { id, title });
  await eventually(watcher.names).toEqual(['added one', 'added two']);
  expect(p.repo.read('../events')).toBe(watcher.said.stdout);
  expect([watcher.events()[0].title, p.repo.git('status', '--short')]).toEqual([title, '']);
  expect(watcher.said.stderr).toContain('the command exited 1');
});

test.each([
  ['its time limit', 'was killed after a minute', () => vi.advanceTimersByTime(60_000)],
  ['Ctrl-C', expect.stringMatching(/SIGINT|130/), (stop) => stop.abort('SIGINT')],
])('%s ends an --exec command with what it started', async (_, failure, end) => {
  const { path: cwd, env } = sandbox().folder('plain');
  const stop = new AbortController();
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const ended = execute(`sh -c 'echo $$ > pid; exec sleep 300'; true`, {}, { cwd, env }, stop.signal);
  const pid = () => (existsSync(join(cwd, 'pid')) ? readFileSync(join(cwd, 'pid'), 'utf8') : '');
  while (!pid()) await sleep(20);
  end(stop);
  expect(await ended).toEqual(failure);
  vi.useRealTimers();
  await eventually(() => isAlive(pid())).toBe(false);
});
