import { expect, test } from 'vitest';
import { fleet, WRITES_A_FILE } from '../support/agents.js';
import { probeOn, USERS } from './probe.js';

test.each(USERS)("each row of the sandbox's table holds for a worker and a reviewer, as %s", async (user) => {
  const p = await fleet({ one: {} }, { shared: true });
  const probe = await probeOn(p, user);
  p.agent(
    'bot',
    `set -e; ${probe.line('worker')}; ${WRITES_A_FILE}; git add .; git commit -qm Work; git handoff note one Probed`,
  );
  p.agent('critic', `set -e; ${probe.line('reviewer')}; echo 'Verdict: approve'`);
  const { status, stderr } = await probe.run('run', '--agent', 'bot', '--reviewer', 'critic');
  expect(status, stderr).toBe(0);
  expect(p.remote.git('show', 'main:one')).toBe('one');
  await probe.expectConfined(['worker', 'reviewer']);
});
