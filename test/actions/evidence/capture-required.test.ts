import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { underPolicy } from '../../support/policy.js';
import { claimedTask } from '../../support/scenes.js';

const outcomes = ({ reports }) => reports.map(({ label, passed }) => [label, passed]);

test("it runs the project's commands and the task's, each in its folder, unless they have passed on these files", async () => {
  const repo = await underPolicy('require = test -e README.md');
  repo.write('api/index.js', '');
  const claude = await repo.at('api').connect('claude');
  await handoff.add(claude, { title: 'Fix it', claim: true, require: ['test -e fixed'] });

  const first = await handoff.captureRequired(claude);
  expect(outcomes(first)).toEqual([
    ['test -e README.md', true],
    [expect.stringContaining('test -e fixed'), false],
  ]);
  expect(first.passed).toBe(false);
  const second = await handoff.captureRequired(claude);
  expect(second).toMatchObject({ passed: false, fresh: ['test -e README.md'], reports: [{ passed: false }] });
  repo.write('api/fixed', '');
  expect(await handoff.captureRequired(claude)).toMatchObject({ passed: true, fresh: [], reports: [{}, {}] });
  repo.commit();
  expect(await handoff.captureRequired(claude)).toMatchObject({ passed: true, reports: [] });
});

test('a later command that changes the files spoils an earlier pass', async () => {
  const { repo, claude, codex } = await claimedTask({ require: ['true', 'touch made'] });
  await repo.rejects('not-holder', () => handoff.captureRequired(codex, { task: 'login' }));
  expect((await handoff.captureRequired(claude)).passed).toBe(false);
});

test("a task's own command runs though it looks like a secret, since it was allowed when it was added", async () => {
  const { claude } = await claimedTask({ require: ['env DB_PASSWORD=tangerine true'], allowSecret: true });
  expect((await handoff.captureRequired(claude)).passed).toBe(true);
});

test('--quiet prints one line for a pass, and the end of the output for a failure', async () => {
  const { repo } = await claimedTask({ require: ['seq 5000', "sh -c 'seq 7000; false'"] });
  const { status, stdout, stderr } = await repo.run('capture', '--required', '--quiet', '--as', 'claude');
  expect(status).toBe(1);
  expect(stderr).toMatch(/^Ran seq 5000: exit 0, .*\nRan sh -c .*: exit 1, .*\n.* git handoff cat \w+\n$/);
  expect(stdout).toMatch(/\n6999\n7000\n$/);
  expect(stdout).not.toContain('\n5000\n');
  expect(stdout.length).toBeLessThan(6000);
  await repo.fails(2, 'usage', 'capture', '--required', '--', 'true');
});
