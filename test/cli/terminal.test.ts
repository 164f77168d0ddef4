import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { isInstalled } from '../support/processes.js';
import { store } from '../support/sandbox.js';

const TITLES = ['A long title '.repeat(20).trim(), '長い題名'.repeat(30), 'Red \u001b[31mtext'];

async function busyStore() {
  const repo = await store();
  for (const title of TITLES) await handoff.add(await repo.connect(), { title, claim: title.startsWith('A') });
  return repo;
}

/** util-linux's `script` gives the command a real terminal. */
async function onTerminal(repo, command, env = {}) {
  const { stdout } = await repo
    .withEnv({ TERM: 'xterm', ...env })
    .exec('script', ['-qec', `stty cols 72; ${command}`, '/dev/null']);
  return stdout.replaceAll('\r\n', '\n');
}

test.runIf(process.platform === 'linux' && isInstalled('script'))(
  'on a terminal, tables fit and have colour unless NO_COLOR is set',
  async () => {
    const repo = await busyStore();
    const coloured = await onTerminal(repo, 'for verb in list ready status log board; do git handoff $verb; done');
    expect(coloured).toContain('\u001b[36mclaimed\u001b[39m by tester');
    expect(coloured).toContain('Red \\x1b[31mtext');
    expect(
      stripVTControlCharacters(coloured)
        .split('\n')
        .filter((line) => stringWidth(line) > 72),
    ).toEqual([]);
    expect(await onTerminal(repo, 'git handoff list', { NO_COLOR: '1' })).not.toContain('\u001b');
  },
);

test('a pipe gets whole lines and no colour, and closing it is quiet', async () => {
  const repo = await busyStore();
  const { stdout } = await repo.run('list');
  expect(stdout).toContain(TITLES[0]);
  expect(stdout).not.toContain('\u001b');
  const running = repo.run('list');
  running.child.stdout.destroy();
  expect(await running).toMatchObject({ status: 0, stderr: '' });
});
