import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';

test('a run keeps to its cap, reviews included, and the ledger and the report have each cost', async () => {
  const p = await fleet({ all: {}, one: { parent: 'all' }, two: { parent: 'all' }, three: { parent: 'all' } });
  const tell = 'echo "$GIT_HANDOFF_ROLE $GIT_HANDOFF_BUDGET_USD" >> "$S/told"';
  p.agent('bot', `${tell}; ${WRITES_A_FILE}; printf 'Cost: $3' >&2`);
  p.agent('critic', `${tell}; echo 'Cost: $0.50' >&2; echo 'Verdict: approve'`);
  const request = { agents: ['bot:3'], reviewers: ['critic'], maxCostUsd: 10 };
  const { landed, stopped, report } = await p.run(request);
  expect([landed, stopped.code, report.costUsd], p.events.join('\n')).toEqual([['one', 'two'], 'max-cost', 7]);
  expect(p.read('told')).toMatch(/^worker 10\nreviewer [\d.]+\n/);

  const { task, attempts } = await handoff.show(p.person, { task: 'one' });
  expect([task.costUsd, task.notes.map(({ agent }) => agent)]).toEqual([3.5, ['critic']]);
  expect(attempts).toMatchObject([
    { role: 'worker', agent: 'bot', costUsd: 3, outcome: 'landed', commit: task.submission.commit },
    { role: 'reviewer', agent: 'critic', costUsd: 0.5, outcome: 'approved' },
  ]);
  expect([(await p.task('all')).costUsd, (await p.task('three')).costUsd]).toEqual([7, null]);
  expect((await handoff.list(p.person)).tasks.map(({ costUsd }) => costUsd)).toEqual([7, null]);
  expect(await p.repo.ok('summary', '--since', '1h')).toMatchObject({
    landed: [{ id: 'one', costUsd: 3.5 }, { id: 'two' }],
    needsHuman: [],
    left: 2,
    costUsd: 7,
  });
  expect(await handoff.morningReport(p.person, { since: '2999-01-01' })).toMatchObject({ landed: [], costUsd: null });
  expect((await handoff.log(p.person, { since: '2999-01-01' })).entries).toEqual([]);
  const { plan } = await p.run({ ...request, maxCostUsd: 4, dryRun: true });
  expect(plan).toMatchObject({ order: [{ task: 'three' }], cost: { expectedUsd: 3.5, reachesCap: true } });
});
