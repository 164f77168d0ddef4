// The runner for the Agent Client Protocol, with a scripted agent and no sandbox.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { startAgent } from '../../lib/agents/runners/session.js';
import * as handoff from '../../lib/index.js';
import { acpAgent } from '../support/acp.js';
import { fleet } from '../support/agents.js';

async function start(p, request = {}) {
  const context = await p.repo.connect();
  return startAgent(context, runnerFor(context.repository, 'bot'), { prompt: 'Go.', cwd: p.repo.path, ...request });
}

test('a worker goes on in its session, within its allowance, and a reviewer may only read', async () => {
  const p = await fleet({ one: {} });
  p.repo.git('config', 'handoff.runner.bot.allow', 'touch, rm');
  const worker = acpAgent(p, 'bot', {
    capabilities: { loadSession: true },
    turns: [
      [{ shell: 'touch one red' }, { shell: 'touch a; mkdir b' }, { cost: 0.5 }, { say: 'It is ' }, { say: 'done.' }],
      [{ say: 'Let me see.' }, { shell: 'rm red' }, { cost: 0.75 }, { say: 'Mended.' }],
    ],
  });
  const reviewer = acpAgent(p, 'critic', { turns: [[{ shell: 'touch spoilt' }, { say: 'Fine.\nVerdict: approve' }]] });
  const { landed, agents } = await p.run({ reviewers: ['critic'] });
  expect(landed, p.events.join('\n')).toEqual(['one']);
  expect(p.repo.git('ls-tree', '--name-only', 'main').split('\n')).toEqual([
    '.handoffconfig',
    'README.md',
    'check.sh',
    'one',
  ]);
  expect(await p.task('one')).toMatchObject({ result: 'It is done.\n\nMended.', costUsd: 0.75 });
  expect(agents[0]).toMatchObject({ runs: 2, inputTokens: 14, outputTokens: 6 });
  expect(worker('session/load')).toMatchObject([{ sessionId: 'the-session', mcpServers: [{ name: 'handoff' }] }]);
  expect(reviewer('session/new')).toMatchObject([{ mcpServers: [] }]);

  const { logs } = await handoff.tail(p.person, { task: 'one', all: true });
  const refusal = '! That was refused: outside the sandbox, this agent may not do it.\n  ✗ Denied';
  expect(logs.filter(({ agent }) => agent).map(({ text }) => text)).toEqual([
    `→ shell: touch one red\n→ shell: touch a; mkdir b\n${refusal}\nIt is done.`,
    'Let me see.\n→ shell: rm red\nMended.',
    `→ shell: touch spoilt\n${refusal}\nFine.\nVerdict: approve`,
  ]);
});

test('it plans a goal, does its task and checks the goal', async () => {
  const p = await fleet({});
  const closing = (value) => [{ say: `Here it is.\n\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\`` }];
  const tasks = [{ id: 'cart', title: 'Add the cart', body: 'Make the file.', after: [] }];
  const plan = { title: 'A cart', context: 'None.', acceptance: ['The file cart exists'], tasks };
  p.repo.git('config', 'handoff.runner.bot.allow', 'touch');
  acpAgent(p, 'bot', { turns: [closing(plan), [{ shell: 'touch cart' }, { say: 'Made.' }], closing({ gaps: [] })] });
  await handoff.plan(await p.repo.connect('person'), { goal: 'A cart', id: 'shop', agent: 'bot', yes: true });
  expect((await p.run()).landed, p.events.join('\n')).toContain('cart');
  expect(await p.task('shop')).toMatchObject({ state: 'done' });
  const { logs } = await handoff.tail(p.person, { task: 'shop', all: true });
  expect(logs.flatMap(({ agent, kind }) => (agent ? kind : []))).toEqual(['planner', 'validator']);
});

test('each way to end is told apart', async () => {
  const p = await fleet({});
  const failing = (code, message, data) => ({ turns: [[{ error: { code, message, data } }]] });
  const gone = { 'session/resume': { code: -32002, message: 'Resource not found' } };
  const endings = [
    [{ refuses: { 'session/new': { code: -32000, message: 'Log in' } } }, 'not-logged-in', 'Log in'],
    [failing(-32003, 'Spent'), 'usage-limit', 'Spent'],
    [failing(-32004, 'Busy'), 'outage', 'Busy'],
    [failing(-32603, 'Internal error', { details: 'quota exceeded' }), 'usage-limit', 'quota exceeded'],
    [failing(500, 'The tool is unknown'), 'failed', 'The tool is unknown'],
    [{ turns: [[]] }, 'failed', 'without a word'],
    [{ turns: [[{ say: 'My quota' }, { result: { stopReason: 'refusal' } }]] }, 'failed', 'refused'],
    [{ turns: [[{ say: 'Half' }, { crash: 'out of memory' }]] }, 'failed', 'status 4: out of memory'],
    [{ capabilities: { sessionCapabilities: { resume: {} } }, refuses: gone }, 'lost-session', 'not found'],
  ];
  for (const [script, outcome, text] of endings) {
    acpAgent(p, 'bot', script);
    const resume = outcome === 'lost-session' ? { session: 'old', usage: null } : null;
    expect(await (await start(p, { resume })).result).toMatchObject({ outcome, text: expect.stringContaining(text) });
  }
  acpAgent(p, 'bot', { turns: [[{ shell: 'touch started' }]] });
  await expect((await start(p, { access: 'none' })).result).rejects.toMatchObject({ code: 'cannot-run' });
  expect(existsSync(join(p.folder, 'bot', 'turn'))).toBe(false);
});

test.each([
  ['continues its session', { sessionCapabilities: { resume: {} } }, 'Use tabs.'],
  ['is told everything again', {}, 'Go.\n\nUse tabs.'],
])('a message cancels the turn, and the agent %s', async (_, capabilities, prompt) => {
  const p = await fleet({});
  const heard = acpAgent(p, 'bot', {
    capabilities,
    turns: [[{ say: 'Working.' }, { stall: true }], [{ say: 'Tabs.' }]],
  });
  const session = await start(p);
  const stop = (activity) => activity.message === 'Working.' && session.off('activity', stop).send('Use tabs.');
  session.on('activity', stop);
  expect(await session.result).toMatchObject({ outcome: 'finished', text: 'Tabs.' });
  expect(heard('session/cancel')).toEqual([{ sessionId: 'the-session' }]);
  expect(heard('session/prompt').map((params) => params.prompt[0].text)).toEqual(['Go.', prompt]);
});
