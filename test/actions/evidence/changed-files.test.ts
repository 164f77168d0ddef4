import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { claimedTask } from '../../support/scenes.js';

const refusalOf = (repo, context) => repo.rejects('evidence-missing', () => handoff.done(context));

test('capture and done name the files that a run writes, and their advice leads out', async () => {
  const { repo, claude } = await claimedTask({ require: ['sh check'] });
  const run = () => handoff.capture(claude, { command: ['sh', 'check'] });
  repo.write('check', 'echo $$ >results.xml; echo $$ >>README.md');
  await run();
  expect(claude.warnings).toEqual([expect.stringMatching(/: README\.md, results\.xml; .*\.gitignore/)]);
  const { hint, data } = await refusalOf(repo, claude);
  expect(hint).toMatch(/^changed while 'sh check' ran: README\.md, results\.xml\n.*git rm --cached.*\nrun: /);
  expect(data.unmet).toMatchObject([{ why: 'changed-during-run', paths: ['README.md', 'results.xml'] }]);

  // A damaged record names nothing rather than a wrong file.
  const [slot] = readdirSync(join(repo.path, '.git/handoff/cache/runs'));
  const record = `.git/handoff/cache/runs/${slot}`;
  repo.write(record, repo.read(record).replace('results', 'resuLts'));
  expect(await refusalOf(repo, claude)).toMatchObject({
    hint: expect.stringContaining('.gitignore'),
    data: { unmet: [{ paths: [] }] },
  });

  repo.write('.gitignore', 'results.xml\nREADME.md\n');
  repo.git('rm', '-q', '--cached', 'README.md');
  await run();
  expect((await handoff.done(claude)).task.state).toBe('done');
});

test('done names the files that changed after a run, on clean files or not, and across a commit', async () => {
  const { repo, claude } = await claimedTask({ require: ['true'] });
  for (const name of ['first', 'second']) {
    await handoff.capture(claude, { command: ['true'] });
    repo.commit();
    repo.write(name, '');
    expect((await refusalOf(repo, claude)).data.unmet).toMatchObject([{ why: 'stale', paths: [name] }]);
  }
});

test('scratch files inside the worktree are no part of its content', async () => {
  const { repo } = await claimedTask({ require: ['true'] });
  const sandboxed = repo.withEnv({ TMPDIR: repo.at('tmp').path });
  await sandboxed.ok('capture', '--as', 'claude', '--', 'true');
  await repo.withEnv({ TMPDIR: 'tmp' }).ok('done', '--as', 'claude');
  expect(readdirSync(join(repo.path, 'tmp'))).toEqual([]);
});
