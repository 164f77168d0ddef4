// A person's note against each real agent program, confined, under `run`.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../support/landing.js';
import { eventually } from '../support/processes.js';
import { createAgent, installedPrograms, say, shell, write } from './harness/index.js';

const NOTE = 'Use euros, not "dollars".\nRound to cents.';
const SLOW = 'touch started; until test -e go; do sleep 0.1; done; rm go started; echo went-on-to-the-end\n';

test.each(Object.keys(installedPrograms()))(
  '%s has a note in its next model request',
  { timeout: 600_000 },
  async (name) => {
    const agent = await createAgent(name);
    const p = await project(['require = true'], { files: { 'slow.sh': SLOW, '.gitignore': 'go\nstarted\n' } });
    const repo = p.repo.withEnv({
      ...agent.env,
      PATH: `${agent.bin}:${p.repo.env.PATH}`,
      GIT_HANDOFF_KEY: p.person.keyPath,
    });
    repo.git('config', 'handoff.sandbox', 'on');
    repo.git('config', `handoff.runner.${name}.allowApiKey`, 'true');
    await repo.ok('add', 'Price the cart', '--id', 'cart');
    agent.model.play([shell('sh slow.sh'), write('price', 'euros\n'), say('Priced.')]);
    const running = repo.json('run', '--agent', name);
    onTestFinished(() => p.repo.run('stop', '--all').then(() => running));

    const worktrees = () =>
      [...p.repo.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)$/gm)].map(([, path]) => path);
    const busy = () => worktrees().find((path) => existsSync(join(path, 'started')));
    await eventually(busy).toBeDefined();
    const worktree = busy();
    expect((await p.repo.json('note', 'cart', NOTE)).data.effect).toBe('reaches-agent');
    // Claude Code is not stopped, so its command must end. The run has sent the note once its log says so.
    if (name === 'claude') {
      await eventually(async () => (await p.repo.run('tail', 'cart')).stdout).toContain('is on its way');
      writeFileSync(join(worktree, 'go'), '');
    }

    const { data, stderr } = await running;
    expect([data.landed, p.repo.read('price'), agent.model.faults], stderr).toEqual([['cart'], 'euros\n', []]);
    const { requests } = agent.model;
    expect(requests).toHaveLength(3);
    for (const words of ['A person', ...NOTE.split('\n')]) expect(requests[1].text).toContain(words);
    expect(JSON.stringify(requests[1].body)).toContain('slow.sh');
    expect(requests[1].toolResults.join().includes('went-on-to-the-end')).toBe(name === 'claude');
    // The note must not count as seen while the command runs, as that command may be a `submit`.
    if (name === 'claude') expect((await p.repo.run('tail', 'cart')).stdout).toMatch(/went-on-to-the-end.*It is told/s);
  },
);
