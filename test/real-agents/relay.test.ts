import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pass, relayPair, replyAndPass } from '../support/relay.js';
import { PROGRAM, store } from '../support/sandbox.js';
import { AGENT_NAMES, createAgent, rateLimit, say, serverError, shell, stall } from './harness/index.js';

/** Where the agents that a relay can fork keep their sessions. */
const SESSIONS = { claude: '.claude/projects', codex: '.codex/sessions', pi: '.pi/agent/sessions' };

/** The writer is the real program, with a key for the mock that its owner has allowed. */
async function relayWith(name, changes = {}) {
  const agent = await createAgent(name);
  const { a, b } = await relayPair(changes);
  const writer = a.withEnv({ ...agent.env, GIT_HANDOFF_KEY: a.context.keyPath });
  const set = (key, value) => a.git('config', `handoff.runner.writer.${key}`, value);
  set('type', name);
  set('allowApiKey', 'true');
  const next = async (...script) => {
    agent.model.play(script);
    const reply = await writer.json('relay', 'next', 'guide', '--yes');
    expect(agent.model.faults).toEqual([]);
    return { ...reply, requests: agent.model.requests };
  };
  const firstRound = async () => {
    const draft = await next(say('first-draft\nDisposition: complete'));
    expect(draft.data?.stage, JSON.stringify(draft.error ?? draft.data.run)).toMatchObject({ text: 'first-draft' });
    await pass(a, b);
    await replyAndPass(b, a, 'peer-review');
    return draft;
  };
  return { agent, writer, set, next, firstRound };
}

const said = ({ messages }) => messages.filter(({ role }) => role === 'assistant').map(({ text }) => text);

describe.each(AGENT_NAMES)('%s', (name) => {
  test.runIf(SESSIONS[name])('continues its conversation in a returning stage', async () => {
    const { agent, writer, next, firstRound } = await relayWith(name);
    const { plan } = await writer.ok('relay', 'preview', 'guide');
    expect([plan.runner.installed, agent.model.requests]).toEqual([true, []]);
    const draft = await firstRound();
    expect(draft.requests[0].text).toContain(plan.prompt.trim());
    if (name !== 'codex') expect(draft.requests[0].tools).toEqual([]);

    const { data, requests } = await next(say('revision'));
    expect(requests).toHaveLength(1);
    // Only a restored conversation has the draft in the assistant's own voice, and the first stage's instruction.
    expect(said(requests[0])).toEqual(['first-draft\nDisposition: complete']);
    expect(requests[0].text).toMatch(/Draft it\..*> peer-review.*Revise it\./s);
    expect(data.run.restored).toMatchObject({ through: 'session', session: draft.data.run.result.session });
    expect(data.run.result.session).not.toBe(draft.data.run.result.session);
    expect(data.stage).toMatchObject({ disposition: 'complete', text: 'revision' });
  });

  test.skipIf(SESSIONS[name])('gets its checkpoint in the prompt of a returning stage', async () => {
    const { next, firstRound } = await relayWith(name);
    await firstRound();
    const { data, requests } = await next(say('revision'));
    expect([data.run.restored.through, data.stage.text, requests[0].tools]).toEqual(['prompt', 'revision', []]);
    expect(requests[0].text).toMatch(/Draft it\..*> peer-review.*Revise it\./s);
  });

  test.runIf(SESSIONS[name])(
    'is refused when its session is gone, and continues from a corrected checkpoint',
    async () => {
      const { agent, writer, next, firstRound } = await relayWith(name);
      await firstRound();
      rmSync(join(agent.home, SESSIONS[name]), { recursive: true });
      expect(await next()).toMatchObject({ status: 3, error: { code: 'checkpoint-missing' }, requests: [] });
      await writer.ok('relay', 'checkpoint', 'guide', '--text-file', '-', { input: 'corrected-belief' });
      const { requests } = await next(say('revision'));
      expect(requests[0].text).toContain('> corrected-belief');
      expect(said(requests[0])).toEqual([]);
    },
  );

  test('is stopped at max_rounds', async () => {
    const { set, next } = await relayWith(name);
    set('relayTools', 'true');
    set('allow', 'sleep');
    const { data, requests } = await next(shell('sleep 1'), shell('sleep 1'), say('Too late'));
    expect([data.stage.disposition, requests.length]).toEqual(['failure', 2]);
  });

  // Codex retries an HTTP 500 without saying so, and cannot be told not to.
  test('does not retry a failed request', async () => {
    const { next } = await relayWith(name);
    const { status, data, requests } = await next(name === 'codex' ? rateLimit() : serverError());
    // Copilot CLI's first retry of an HTTP 500 gets out before it is ended, as the manual says.
    expect([status, data.stage.disposition, requests.length]).toEqual([1, 'failure', name === 'copilot' ? 2 : 1]);
  });

  test('is ended at the timeout', async () => {
    const { next } = await relayWith(name, { timeout: 5 });
    expect(await next(stall())).toMatchObject({ status: 7, data: { stage: { disposition: 'unknown' } } });
  });

  test("can take up a task that 'delegate --start' gives it", async () => {
    const agent = await createAgent(name);
    symlinkSync(PROGRAM, join(agent.bin, 'git-handoff'));
    const local = await store();
    const repo = local.withEnv({ ...agent.env, GIT_HANDOFF_KEY: (await local.connect()).keyPath });
    repo.git('config', `handoff.runner.${name}.allowApiKey`, 'true');
    await repo.ok('add', 'Parent', '--id', 'parent', '--claim');
    agent.model.play([shell('git handoff resume child'), say('Taken.')]);
    await repo.json('delegate', 'parent', '--title', 'Child', '--id', 'child', '--to', name, '--start');
    const { task } = await repo.ok('show', 'child');
    expect(task.claim?.agent, agent.model.requests.at(-1)?.toolResults.join()).toBe(name);
  });

  test('spends no API key without consent', async () => {
    const { set, next } = await relayWith(name);
    set('allowApiKey', 'false');
    // These two have their key in the environment, and without it report no login.
    const code = ['claude', 'codex'].includes(name) ? 'agent-not-logged-in' : 'api-key-not-allowed';
    expect(await next()).toMatchObject({ status: 3, error: { code }, requests: [] });
  });
});
