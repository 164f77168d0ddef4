import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../../lib/launcher/run-command.js';
import { eventually, isAlive } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

/** Each writes its id to a file of its name, and the script goes on once all have. */
const SERVERS = {
  background: 'sh server background &',
  detached: '(setsid sh server detached &)',
  // Its variables are gone, as they are from a server that sets its title.
  wiped: '(setsid env -i /bin/sh server wiped &)',
};

async function checkout() {
  const repo = sandbox().repo();
  const place = repo.worktree('ours');
  const { repository } = await repo.connect();
  place.write('server', 'echo $$ > $1.tmp; mv $1.tmp $1; exec sleep 300 >/dev/null 2>&1');
  const run = (script, options) =>
    runCommand({ words: ['sh', '-c', script], cwd: place.path, env: place.env, ...options });
  const starting = (names) =>
    names.map((name) => `${SERVERS[name]}\nuntil test -e ${name}; do sleep 0.01; done`).join('\n');
  return { place, repository, run, starting, living: (names) => names.filter((name) => isAlive(place.read(name))) };
}

test.runIf(process.platform === 'linux')(
  'an unattended command leaves nothing running, and harms no neighbour',
  async () => {
    const { place, repository, run, starting, living } = await checkout();
    const names = Object.keys(SERVERS);
    const waits = 'echo ready; until test -e go; do sleep 0.01; done';
    let neighbour;
    const onOutput = () => {
      neighbour = spawn('sleep', ['300'], { cwd: place.path, env: { PATH: place.env.PATH }, detached: true });
      onTestFinished(() => neighbour.kill());
      place.write('go', '');
    };
    const result = await run(`${starting(names)}\n${waits}`, { unattended: repository, onOutput });
    expect(result).toMatchObject({ exitStatus: 0, interruption: null });
    expect(living(names)).toEqual([]);
    expect(isAlive(neighbour.pid)).toBe(true);
  },
);

test.runIf(process.platform === 'linux')("a person's command keeps its server, unless it is stopped", async () => {
  const { place, run, starting, living } = await checkout();
  await run(starting(['background']));
  onTestFinished(() => process.kill(Number(place.read('background'))));
  const stop = new AbortController();
  const options = { signal: stop.signal, onOutput: () => stop.abort() };
  const result = await run(`${starting(['detached'])}\necho ready; sleep 300`, options);
  expect(result).toMatchObject({ interruption: 'interrupted', signal: 'SIGTERM' });
  expect(living(['background', 'detached'])).toEqual(['background']);
});

test.runIf(process.platform === 'linux')('a kill of git-handoff ends a server that has detached', async () => {
  const { place, starting, living } = await checkout();
  await place.ok('init', '--local');
  await place.ok('add', 'Serve', '--claim');
  const running = place.run('capture', '--', 'sh', '-c', `${starting(['detached'])}\necho ready; sleep 300`);
  running.child.stdout.once('data', () => running.child.kill('SIGKILL'));
  expect((await running).signal).toBe('SIGKILL');
  await eventually(() => living(['detached'])).toEqual([]);
});

test('an unattended command reads only its input, and may open its streams by name', async () => {
  const { repository, run } = await checkout();
  const script = 'echo first; cat /dev/stdin > /dev/stderr; echo last';
  const outputWith = async (input) => (await run(script, { unattended: repository, input })).output.toString();
  expect(await outputWith(undefined)).toBe('first\nlast\n');
  expect(await outputWith('given\n')).toBe('first\ngiven\nlast\n');
});

test.each([
  ['program', { words: ['no-such-program'] }],
  ['folder', { cwd: '/no/such/folder' }],
])('a missing %s is an error', async (_, request) => {
  const { repository, run } = await checkout();
  await expect(run('true', { ...request, unattended: repository })).rejects.toMatchObject({ code: 'cannot-run' });
});
