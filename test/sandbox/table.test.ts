// Each row of the sandbox's table, for a set-up, a check and the project's hooks.
import { expect, test } from 'vitest';
import { fleet } from '../support/agents.js';
import { policyOf } from '../support/landing.js';
import { probeOn, USERS } from './probe.js';

const HOOKS = ['pre-commit', 'commit-msg', 'pre-push'];

test.each(USERS)('as %s, a set-up, a check and each hook can do their work and nothing else', async (user) => {
  const p = await fleet({ a: {} }, { shared: true });
  const probe = await probeOn(p, user);
  p.commitToMain({ '.handoffconfig': policyOf(`setup = ${probe.line('set-up')}`, `require = ${probe.line('check')}`) });
  for (const hook of HOOKS) p.repo.write(`.git/hooks/${hook}`, `#!/bin/sh\n${probe.line(hook)}\n`, 0o755);
  p.agent('bot');

  const { status, stdout, stderr } = await probe.run('run', '--agent', 'bot', '--attempts', '1');
  expect(status, stdout + stderr).toBe(0);
  expect(p.files()).toEqual(['a']);
  // Every sandbox has written to the same cache.
  expect(p.repo.read('.git/handoff/caches/cache/probe').trim().split('\n')).toHaveLength(probe.reports().length);
  await probe.expectConfined(['set-up', 'check', ...HOOKS]);
});
