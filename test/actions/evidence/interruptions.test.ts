import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { eventually, isAlive } from '../../support/processes.js';
import { claimedTask } from '../../support/scenes.js';

/** Ignores the polite signals, and starts one child in its own group and one in a new session. Lists all three in ../pids. */
const STUBBORN = `
  const { spawn } = require('node:child_process');
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => console.log('got', name));
  const children = [false, true].map((detached) => spawn('sleep', ['600'], { detached, stdio: 'ignore' }).pid);
  console.log('started');
  require('node:fs').writeFileSync('../pids', JSON.stringify({ capture: process.ppid, tree: [process.pid, ...children] }));
  setInterval(() => {}, 1000);`;

/** Runs `git handoff capture` as a shell does, in a process group of its own. */
function startCapture(repo, ...command) {
  return repo.exec('git', ['handoff', 'capture', '--as', 'claude', '--', ...command], { detached: true });
}

async function whenWritten(repo, name) {
  const path = join(repo.box.path, name);
  await eventually(() => existsSync(path) && readFileSync(path, 'utf8')).toBeTruthy();
  return readFileSync(path, 'utf8');
}

const evidenceOf = async (context) => (await handoff.show(context, { task: 'login' })).task.evidence;

describe.skipIf(process.platform === 'win32')('however capture ends', () => {
  test.each([
    [
      'Ctrl+C that arrives twice',
      ['interrupted'],
      async ({ child }, { capture }) => {
        process.kill(capture, 'SIGINT');
        await new Promise((resolve) => child.stdout.on('data', (chunk) => String(chunk).includes('got') && resolve()));
        process.kill(-child.pid, 'SIGINT');
      },
    ],
    ['a kill of git alone', ['interrupted'], ({ child }) => child.kill('SIGKILL')],
    ['a kill of the whole process group', [], ({ child }) => process.kill(-child.pid, 'SIGKILL')],
  ])('nothing of the command runs on after %s', async (_name, outcomes, end) => {
    const { repo, claude } = await claimedTask();
    const run = startCapture(repo, 'node', '-e', STUBBORN);
    const pids = JSON.parse(await whenWritten(repo, 'pids'));
    expect(pids.tree.filter(isAlive)).toHaveLength(3);
    await end(run, pids);
    await run;
    await eventually(() => pids.tree.filter(isAlive)).toEqual([]);
    expect((await evidenceOf(claude)).map(({ outcome }) => outcome)).toEqual(outcomes);
  });

  test('Ctrl+C after the command has ended does not kill the git that records it', async () => {
    const { repo, claude } = await claimedTask();
    repo.write('.git/info/attributes', 'new filter=slow\n');
    repo.git('config', 'filter.slow.clean', 'echo yes >../reading; until test -e ../go; do sleep 0.05; done; cat');
    const run = startCapture(repo, 'sh', '-c', 'echo text >new');
    await whenWritten(repo, 'reading');
    process.kill(-run.child.pid, 'SIGINT');
    repo.write('../go', '');
    await run;
    const { body } = (await handoff.log(claude)).entries.at(-1);
    expect(body).toMatchObject({ exitStatus: 0, after: { content: expect.any(String) } });
  });

  test('a command that ends by itself keeps the daemon that it started', async () => {
    const { repo, claude } = await claimedTask();
    await handoff.capture(claude, { command: ['sh', '-c', 'sleep 600 >/dev/null 2>&1 & echo $! >../pid'] });
    const pid = Number(await whenWritten(repo, 'pid'));
    expect(isAlive(pid)).toBe(true);
    process.kill(pid);
  });
});
