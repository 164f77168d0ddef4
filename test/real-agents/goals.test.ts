// Claude Code and Codex plan a goal and check it, confined, against the mock model.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SMALL_PLAN } from '../support/goals.js';
import { project } from '../support/landing.js';
import { createAgent, installedPrograms, say, shell, write } from './harness/index.js';

const block = (json) => say(`Here it is.\n\n\`\`\`json\n${JSON.stringify(json, null, 2)}\n\`\`\``);

test.each(Object.keys(installedPrograms()).filter((name) => ['claude', 'codex'].includes(name)))(
  '%s plans a goal, mends its reply in the same conversation, and checks the goal through a gap',
  { timeout: 900_000 },
  async (name) => {
    const agent = await createAgent(name);
    const p = await project(['require = true'], { files: { 'NOTES.md': 'a-word-in-the-project\n' } });
    const { keyPath } = p.person;
    const repo = p.repo.withEnv({ ...agent.env, PATH: `${agent.bin}:${p.repo.env.PATH}`, GIT_HANDOFF_KEY: keyPath });
    repo.git('config', 'handoff.sandbox', 'on');
    repo.git('config', `handoff.runner.${name}.allowApiKey`, 'true');
    agent.model.play([
      shell('cat NOTES.md; echo spoilt > NOTES.md; git handoff add Sneaked'),
      block({ ...SMALL_PLAN, title: '' }),
      block(SMALL_PLAN),
      write('cart.sh', 'echo total-is-unknown\n'),
      say('Added the basket.'),
      shell('sh cart.sh'),
      block({ gaps: [{ title: 'Total an empty cart', body: 'It should print 0.' }] }),
      shell('echo "echo total-is-0" > cart.sh'),
      say('Fixed the total.'),
      shell('sh cart.sh'),
      block({ gaps: [] }),
    ]);

    expect(await repo.ok('plan', 'Let people buy things', '--id', 'cart', '--agent', name, '--yes')).toMatchObject({
      goal: 'cart',
      tasks: ['basket'],
    });
    expect((await repo.ok('run', '--agent', name)).landed).toEqual(['basket', 'total-empty-cart']);

    const { requests, faults } = agent.model;
    expect(faults).toEqual([]);
    expect(requests[1].toolResults.at(-1)).toMatch(/a-word-in-the-project.*not available to the planner/s);
    expect(requests[2].toolResults).toHaveLength(1);
    expect(requests[2].text).toContain("'title' must not be empty");
    // Each check is a conversation of its own.
    expect(requests[6].toolResults).toEqual([expect.stringContaining('total-is-unknown')]);
    expect(requests[10].toolResults).toEqual([expect.stringContaining('total-is-0')]);
    const { state, goal } = (await repo.ok('show', 'cart')).task;
    expect([state, ...goal.checks.map(({ verdict }) => verdict)]).toEqual(['done', 'gaps', 'met']);
    expect(repo.git('show', 'main:NOTES.md')).toBe('a-word-in-the-project');
    expect(readdirSync(join(repo.path, '.git/handoff/plan/agents'))).toEqual([]);
  },
);
