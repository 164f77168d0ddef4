// Claude Code's own budget option, on which `--max-cost` relies.
import { expect, test } from 'vitest';
import { runnerFor } from '../../lib/agents/runners/choose.js';
import { startAgent } from '../../lib/agents/runners/session.js';
import { store } from '../support/sandbox.js';
import { createAgent, say, write } from './harness/index.js';

test('claude ends within a request of its budget, which each start has anew', async () => {
  const agent = await createAgent('claude');
  const repo = (await store()).withEnv(agent.env);
  repo.git('config', 'handoff.runner.claude.allowApiKey', 'true');
  const context = await repo.connect();
  const start = (script, more) => {
    agent.model.play(script);
    const request = { cwd: repo.path, prompt: 'Go on.', timeoutMs: 200_000, ...more };
    return startAgent(context, runnerFor(context.repository, 'claude'), request).result;
  };
  const writes = (prefix) => [1, 2, 3, 4, 5, 6].map((number) => write(`${prefix}${number}`, 'text\n'));
  const perRequest = (await start([say('Done.')])).usage.costUsd;
  const budgetUsd = 2.5 * perRequest;
  const first = await start([...writes('a'), say('Done.')], { budgetUsd });
  const second = await start([...writes('b'), say('Done.')], { budgetUsd, resume: first.conversation });
  for (const { outcome, usage } of [first, second]) {
    expect(outcome).toBe('failed');
    expect(usage.costUsd / perRequest).toBeCloseTo(3);
  }
});
