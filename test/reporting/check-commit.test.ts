import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { addTest, TEST } from '../support/review.js';
import { sharedStore, store } from '../support/sandbox.js';

/** Passes or fails by a file outside the worktree, so that one content can give both results. */
const FLAKY = 'sh -c "test ! -e ../broken"';
const flaky = ['sh', '-c', 'test ! -e ../broken'];
const statuses = async (context, request) => {
  const { passed, requirements } = await handoff.check(context, request);
  return [passed, ...requirements.map(({ status }) => status)];
};

async function claimed(require, repo) {
  repo ??= await store();
  const context = await repo.connect('claude');
  await handoff.add(context, { id: 'one', title: 'One', require, claim: true });
  return { repo, context, capture: (command, task = 'one') => handoff.capture(context, { task, command }) };
}

describe('check', () => {
  test('evidence follows content through commit, amend and squash, and no further', async () => {
    const { repo, context, capture } = await claimed(['sh test.sh']);
    const start = repo.git('rev-parse', 'HEAD');
    const failing = addTest(repo);
    await capture(TEST);
    repo.write('verdict.txt', 'pass\n');
    await capture(TEST);
    expect(await statuses(context)).toEqual([false, 'failed']);
    expect(context.warnings).toEqual([expect.stringContaining('passed later with uncommitted changes')]);
    repo.commit();
    expect(await statuses(context)).toEqual([true, 'passed']);
    repo.git('commit', '-q', '--amend', '-m', 'Reworded');
    expect(await statuses(context)).toEqual([true, 'passed']);
    repo.git('reset', '--soft', start);
    repo.commit('Squashed');
    expect(await statuses(context)).toEqual([true, 'passed']);
    expect(await statuses(context, { revision: failing })).toEqual([false, 'failed']);
    repo.write('more.txt', 'more');
    repo.commit();
    expect(await statuses(context, { require: ['sh test.sh'] })).toEqual([false, 'not-run']);
  });

  test('it never passes on nothing, and needs every command', async () => {
    const { repo, context, capture } = await claimed([]);
    expect(await statuses(context)).toEqual([false]);
    await capture(['true']);
    expect(await statuses(context)).toEqual([false]);
    expect(await statuses(context, { require: ['true'] })).toEqual([true, 'passed']);
    expect(await statuses(await repo.at('sub').connect(), { require: ['true'] })).toEqual([false, 'not-run']);
    await handoff.edit(context, { task: 'one', require: ['true', 'false'] });
    expect(await statuses(context)).toEqual([false, 'passed', 'not-run']);
    const { status, stdout } = await repo.run('check');
    expect(status).toBe(1);
    expect(stdout).toMatch(/^ok {4}true: passed\n.*exit 0, by claude.*\nFAIL {2}false: was not captured/);
  });

  test('only the latest run counts, under whichever task, even one that left files behind', async () => {
    const { repo, context, capture } = await claimed([FLAKY]);
    await capture(flaky);
    await handoff.add(context, { id: 'two', title: 'Two', claim: true });
    repo.write('../broken', '');
    await capture(flaky, 'two');
    expect(await statuses(context)).toEqual([false, 'failed']);
    rmSync(join(repo.box.path, 'broken'));
    await capture(flaky);
    expect(await statuses(context)).toEqual([true, 'passed']);

    const messy = ['sh', '-c', 'test ! -e ../broken || ! touch core'];
    await capture(messy);
    repo.write('../broken', '');
    await capture(messy);
    repo.commit('Keep the litter');
    const require = ['sh -c "test ! -e ../broken || ! touch core"'];
    expect(await statuses(context, { require, revision: 'HEAD~' })).toEqual([false, 'failed']);
  });

  test('a run that saw other files, changed them or outlived its claim does not pass', async () => {
    const { repo, context, capture } = await claimed([]);
    await capture(['touch', 'made']);
    await capture(['true']);
    expect(await statuses(context, { require: ['true', 'touch made'] })).toEqual([
      false,
      'stale',
      'changed-during-run',
    ]);
    repo.commit();
    expect(await statuses(context, { require: ['true', 'touch made'] })).toEqual([
      false,
      'passed',
      'changed-during-run',
    ]);
    const release = 'git handoff release one --as claude';
    await expect(capture(release.split(' '))).rejects.toThrow('ended during the run');
    expect((await handoff.show(context, { task: 'one' })).task.evidence.at(-1)).toMatchObject({
      passed: true,
      claim: null,
    });
    expect(await statuses(context, { require: [release] })).toEqual([false, 'not-run']);
  });

  test('a run that was set aside is neither evidence nor in a summary', async () => {
    const { a, b } = await sharedStore();
    const [winner, loser] = [await a.connect('winner'), await b.connect('loser')];
    await handoff.add(winner, { id: 'one', title: 'One', require: ['true'] });
    await handoff.sync(winner);
    await handoff.sync(loser);
    await handoff.claim(loser, { task: 'one', offline: true });
    await handoff.capture(loser, { task: 'one', command: ['true'] });
    await handoff.claim(winner, { task: 'one' });
    await handoff.sync(loser);
    expect(await statuses(loser, { require: ['true'] })).toEqual([false, 'not-run']);
    expect(await handoff.summary(loser, { range: 'HEAD' })).toMatchObject({ tasks: [], evidence: [] });
  });

  test('a wrong store, a blank id and an unknown commit are refused', async () => {
    const { repo, context } = await claimed([]);
    await repo.rejects('unexpected-store', () => handoff.check(context, { expect: '0'.repeat(64) }));
    await repo.rejects('invalid-field', () => handoff.check(context, { expect: '' }));
    await repo.rejects('invalid-field', () => handoff.check(context, { require: ['a && b'] }));
    for (const revision of ['nowhere', '--all', 'HEAD^{tree}', 'HEAD..HEAD', '^HEAD', ''])
      await repo.rejects('unknown-revision', () => handoff.check(context, { revision }));
    for (const range of ['nowhere..HEAD', '--all', ''])
      await repo.rejects('unknown-revision', () => handoff.summary(context, { range }));
  });
});

describe('summary', () => {
  test('it gives the tasks, handoffs and evidence of a range, also after a squash', async () => {
    const { repo, context, capture } = await claimed([]);
    await capture(['true']);
    await handoff.done(context, { task: 'one' });
    await handoff.add(context, { id: 'login', title: 'Fix login', require: ['sh test.sh'], claim: true });
    repo.git('checkout', '-q', '-b', 'topic');
    addTest(repo);
    await capture(TEST, 'login');
    await handoff.yieldTask(context, { task: 'login', to: 'codex', context: { exact_next_action: 'Make it pass' } });
    const codex = await repo.connect('codex');
    await handoff.resume(codex, { task: 'login' });
    repo.write('verdict.txt', 'pass\n');
    const { report } = await handoff.capture(codex, { task: 'login', command: TEST });
    await handoff.done(codex, { task: 'login' });
    await handoff.add(codex, { id: 'unobserved', title: 'Needs no evidence', claim: true });
    await handoff.done(codex, { task: 'unobserved' });
    repo.commit();
    await handoff.add(context, { id: 'next', title: 'Comes later', claim: true });
    repo.write('later.txt', 'later');
    await capture(['true'], 'next');
    rmSync(join(repo.path, 'later.txt'));

    const ids = async (request) =>
      (await handoff.summary(context, { range: 'main..', ...request })).tasks.map(({ id }) => id);
    expect(await ids()).toEqual(['login', 'unobserved']);
    expect(await ids({ range: 'HEAD..main' })).toEqual([]);
    expect(context.warnings.at(-1)).toContain("'HEAD..main' holds no commit");
    repo.git('reset', '--soft', 'main');
    const commit = repo.commit('Squashed').slice(0, 12);
    expect(await ids({ tasks: ['next'] })).toEqual(['login', 'unobserved', 'next']);
    const { markdown } = await repo.ok('summary', 'main..HEAD');
    expect(markdown).toContain('claude → codex, signed by Tester · Make it pass');
    expect(markdown).toContain('| **exit 1** | claude | Tester | other content |');
    expect(markdown).toContain(
      `| **exit 0** | codex | Tester | commit \`${commit}\` (latest) | \`${report.sha256.slice(0, 12)}\` |`,
    );
    expect((await handoff.summary(context, { range: 'HEAD..HEAD' })).markdown).toContain(
      'No task is recorded for 0 commits.',
    );
  });
});
