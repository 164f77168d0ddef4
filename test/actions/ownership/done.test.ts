import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { CHECK, CHECK_LINE, claimedTask } from '../../support/scenes.js';

async function whyRefused(repo, caller) {
  const error = await repo.rejects('evidence-missing', () => handoff.done(caller));
  return error.data.unmet.map(({ why }) => why).join();
}

test('a required command must have passed on the present content, which outlasts a commit and an amend', async () => {
  const { repo, claude } = await claimedTask({ require: [CHECK_LINE] });
  expect(await whyRefused(repo, claude)).toBe('not-run');
  await handoff.capture(claude, { command: CHECK });
  expect(await whyRefused(repo, claude)).toBe('failed');
  repo.write('fixed', '1');
  await handoff.capture(claude, { command: CHECK });
  repo.write('fixed', 'edited');
  expect(await whyRefused(repo, claude)).toBe('stale');
  repo.write('fixed', '1');
  repo.commit();
  repo.git('commit', '-q', '--amend', '-m', 'Reworded');
  expect((await handoff.done(claude, { result: 'Fixed' })).task).toMatchObject({ state: 'done', result: 'Fixed' });
});

test('only the latest run counts, and not if it changed the files', async () => {
  const { repo, claude } = await claimedTask({ require: ['sh ../check'] });
  const run = (script) => repo.write('../check', script) && handoff.capture(claude, { command: ['sh', '../check'] });
  await run('true');
  await run('false');
  expect(await whyRefused(repo, claude)).toBe('failed');
  await run('touch output');
  expect(await whyRefused(repo, claude)).toBe('changed-during-run');
});

test("an earlier claim's pass, an attached file and a self-reported check never count", async () => {
  const { repo, claude, codex } = await claimedTask({ require: ['true'] });
  await handoff.capture(claude, { command: ['true'] });
  await handoff.yieldTask(claude, { context: { verification: [{ command: 'true', exit_status: 0 }] } });
  await handoff.resume(codex);
  const { task } = await handoff.capture(codex, { file: 'README.md' });
  expect(task.evidence).toMatchObject([{ passed: true }, { passed: false, label: 'README.md' }]);
  expect(await whyRefused(repo, codex)).toBe('not-run');
});

test('after a resume, even a task that requires nothing needs an observation', async () => {
  const { repo, claude, codex } = await claimedTask();
  await handoff.yieldTask(claude);
  await handoff.resume(codex);
  await handoff.capture(codex, { file: 'README.md' });
  expect(await whyRefused(repo, codex)).toBe('not-run');
  await handoff.capture(codex, { command: ['true'] });
  expect((await handoff.done(codex)).task.state).toBe('done');
});

test('words and folder must match, and the refusal gives lines that work as they stand', async () => {
  const { repo, claude } = await claimedTask();
  await handoff.edit(await repo.at('web app').connect('claude'), { require: ["echo 'a b'", 'true'] });
  await handoff.capture(claude, { command: ['true'] });
  expect(claude.warnings).toEqual([expect.stringContaining('not a command that')]);

  const docs = repo.at('docs');
  const caller = await docs.connect('claude');
  const { data, hint, message } = await repo.rejects('evidence-missing', () => handoff.done(caller));
  expect(message).toContain("'true' has not been captured under this claim");
  expect(hint).toContain("git -C '../web app' handoff capture login --as claude -- echo 'a b'");
  for (const { command } of data.unmet) expect((await docs.exec('sh', ['-c', command])).status).toBe(0);
  expect((await handoff.done(caller)).task.state).toBe('done');
});

test('content that cannot be read vouches for nothing', async () => {
  const { repo, claude } = await claimedTask({ require: ['true'] });
  repo.write('.git/index', 'not an index');
  await handoff.capture(claude, { command: ['true'] });
  expect(await whyRefused(repo, claude)).toBe('unknown-content');
});
