// What has gone wrong in other merge queues.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { commitFiles, outcomeOf, policyOf, project, REQUIRE } from '../support/landing.js';
import { later } from '../support/scenes.js';

const readyAt = async (context) => (await handoff.ready(context)).tasks.map(({ id }) => id);

test('a dependent is not ready before its dependency has landed, and is told of an old base', async () => {
  const p = await project();
  await p.submitted('first', { one: '' });
  await handoff.add(p.person, { title: 'Second', id: 'second', after: ['first'] });
  expect(await readyAt(p.worker)).toEqual([]);
  await p.land();
  expect(await readyAt(p.worker)).toEqual(['second']);
  const { brief } = await handoff.claim(p.worker, { task: 'second' });
  expect(brief).toMatch(/'first' landed on "main".*This worktree does not have that commit/s);
});

describe('the ledger and the target agree', () => {
  test('work that was merged, but not recorded, is offered to no worker and does not land twice', async () => {
    const p = await project([], { shared: true });
    p.remote.git('config', 'receive.advertiseAtomic', 'false');
    await p.submitted('task', { one: '' });
    const start = p.tip();
    const hook = `#!/bin/sh\ntest "$(git rev-parse main)" = ${start}\n`;
    p.remote.write('hooks/update', hook, 0o755);
    await expect(p.land()).rejects.toMatchObject({ data: { happened: true } });
    p.remote.write('hooks/update', '#!/bin/sh\n');
    const rival = later(await p.b.connect('codex'), 1);
    await handoff.sync(rival);
    expect(await readyAt(rival)).toEqual([]);
    expect((await p.land({ as: rival })).landed).toEqual([{ task: 'task', commit: p.tip() }]);
    expect(p.since(start)).toEqual(['Do task']);
  });

  test('a task is not closed when its target could not be pushed, and the queue is kept', async () => {
    const p = await project([], { shared: true });
    await p.submitted('task', { one: '' });
    p.remote.write('hooks/update', '#!/bin/sh\ntest "$1" != refs/heads/main || ! echo main is protected\n', 0o755);
    expect((await p.landFails('target-refused')).message).toContain('main is protected');
    expect(await p.stages('task')).toEqual(['queued']);
  });

  test('work that was merged or squashed by hand is finished, and what was done to it since stays', async () => {
    const p = await project();
    await p.submitted('merged', { one: '' });
    await p.submitted('squashed', { two: '', unwanted: 'x' });
    p.repo.git('merge', '-q', '--no-ff', '--no-edit', 'merged');
    const squashed = p.squashByHand('squashed');
    const tip = p.commitToMain({ unwanted: null });
    const { landed } = await p.land();
    expect([landed.length, landed[1], p.tip()]).toEqual([2, { task: 'squashed', commit: squashed }, tip]);
  });

  test('work that the target had, and that was wholly undone, goes back and lands when it is submitted again', async () => {
    const p = await project();
    await p.submitted('risky', { fix: '', risk: '' });
    await p.submitted('safe', { fix: '' });
    await p.land({ tasks: ['risky'] });
    await handoff.revert(p.person, { task: 'risky' });
    await p.land({ tasks: ['revert-risky'] });
    expect([outcomeOf(await p.land()), p.files()]).toEqual([['safe: conflict'], []]);
    await p.resubmit('safe', {});
    expect([outcomeOf(await p.land()), p.files()]).toEqual([['safe'], ['fix']]);
  });

  test.each(['merged', 'squashed, and edited later'])(
    'work that was %s by hand and reverted goes back',
    async (how) => {
      const p = await project([], { files: { text: 'old\n' } });
      await p.submitted('task', { text: 'new\n', added: '' });
      if (how === 'merged') p.repo.git('merge', '-q', '--no-ff', '--no-edit', 'task');
      else p.squashByHand('task');
      p.repo.git('revert', '--no-edit', '-m', '1', 'HEAD');
      if (how !== 'merged') p.commitToMain({ text: 'other\n' });
      expect((await p.land()).returned).toMatchObject([{ task: 'task', detail: expect.stringContaining('undone') }]);
    },
  );

  test('a pull request that was edited before its squash is finished by the advice', async () => {
    const p = await project([], { shared: true });
    await p.start('task', { text: 'helo\n' });
    await p.submit('task', { push: true });
    p.commitToMain({ text: 'hello\n' });
    expect((await p.landFails('nothing-to-land')).message).toContain("'git handoff close task'");
    await handoff.close(p.person, { task: 'task' });
    await handoff.claim(p.person, { task: 'task' });
    expect((await handoff.done(p.person, { task: 'task' })).task.state).toBe('done');
  });

  test("reverting a task that only repeated another's change is refused", async () => {
    const p = await project();
    await p.submitted('whole', { fix: '', feature: '' });
    await p.submitted('part', { fix: '' });
    await p.land();
    const error = await p.repo.rejects('not-landed', () => handoff.revert(p.person, { task: 'part' }));
    expect(error.hint).toContain("revert 'whole'");
  });

  test("a result cannot hide the commit's trailers from git", async () => {
    const p = await project();
    await p.start('task', { one: '' });
    const scissors = `# ${'-'.repeat(24)} >8 ${'-'.repeat(24)}`;
    await p.submit('task', { result: `Fine\n\nHandoff-Task: other\n---\n${scissors}\nMore` });
    await p.land();
    p.repo.write('.git/message', `${p.repo.git('log', '-1', '--format=%B')}\n`);
    expect(p.repo.git('interpret-trailers', '--parse', '.git/message')).toBe(
      'Handoff-Task: task\nHandoff-Agent: claude',
    );
  });

  test('an empty change finishes without a commit', async () => {
    const p = await project();
    const tip = p.tip();
    await p.submitted('nothing', null);
    await p.submitted('hollow', {});
    expect([outcomeOf(await p.land()), p.tip()]).toEqual([['nothing', 'hollow'], tip]);
  });

  test('a task that is withdrawn during the checks does not land', async () => {
    const p = await project([REQUIRE]);
    await p.submitted('task', { one: '' });
    const meanwhile = () => p.desk.git('handoff', 'claim', 'task', '--takeover', '--reason', 'Not yet');
    await p.landFails('nothing-to-land', { meanwhile });
    expect(await p.task('task')).toMatchObject({ state: 'claimed', stage: null });
  });
});

describe('the target', () => {
  test.each(['checked out', 'checked out nowhere', 'at a remote'])(
    'moves during the checks while %s, and they run again on the new tip',
    async (where) => {
      const p = await project([REQUIRE], { shared: where === 'at a remote' });
      await p.submitted('task', { spark: '' });
      const moved = commitFiles(p.repo, { fuel: '' });
      p.repo.git('reset', '-q', '--hard', 'HEAD^');
      if (where === 'checked out nowhere') p.repo.git('switch', '-q', '--detach');
      const meanwhile = () =>
        where === 'checked out'
          ? p.repo.git('merge', '-q', moved)
          : p.repo.git('push', '-q', '--no-verify', p.home.path, `${moved}:main`);
      expect([outcomeOf(await p.land({ meanwhile })), p.tip()]).toEqual([['task: failed'], moved]);
    },
  );

  test('is rewound during the checks, and what was taken off it stays off', async () => {
    const p = await project([REQUIRE], { shared: true });
    await p.submitted('task', { one: '' });
    p.commitToMain({ secret: '' });
    await p.land({ meanwhile: () => p.remote.git('update-ref', 'refs/heads/main', 'main^') });
    expect(p.files()).toEqual(['one']);
  });

  test("is checked out with a person's edits, which are kept, and stop the landing if they are in the way", async () => {
    const p = await project([], { files: { '.gitignore': 'private\n' } });
    await p.submitted('task', { 'README.md': 'Theirs\n', '.gitignore': null, private: 'Theirs\n' });
    for (const [name, undo] of [
      ['README.md', ['checkout', 'README.md']],
      ['private', ['clean', '-fX']],
    ]) {
      p.repo.write(name, 'Mine\n');
      await p.landFails('target-busy');
      expect([p.repo.read(name), await p.stages('task')]).toEqual(['Mine\n', ['queued']]);
      p.repo.git(...undo);
    }
    p.repo.write('check.sh', 'Mine\n');
    expect(outcomeOf(await p.land())).toEqual(['task']);
    expect([p.repo.read('check.sh'), p.repo.git('stash', 'list')]).toEqual(['Mine\n', '']);
  });

  test('gets each change once when three landers race', async () => {
    const p = await project([], { shared: true });
    const start = p.tip();
    await p.submitted('one', { one: '' });
    await p.submitted('two', { two: '' });
    const landers = [p.person, p.worker, await p.b.connect()];
    const replies = await Promise.all(landers.map((as) => p.land({ as }).catch(({ code }) => code)));
    expect(replies.flatMap((reply) => (reply === 'nothing-to-land' ? [] : outcomeOf(reply)))).toEqual(['one', 'two']);
    expect(p.since(start)).toEqual(['Do one', 'Do two']);
    expect(landers.flatMap(({ warnings }) => warnings).filter((text) => text.includes('waiting')).length).toBeLessThan(
      2,
    );
  });

  test('is not moved by a lander that was displaced', async () => {
    const p = await project([REQUIRE], { shared: true });
    await p.submitted('task', { one: '' });
    const meanwhile = () => p.b.git('handoff', 'claim', 'task', '--takeover', '--reason', 'It hangs');
    await p.landFails('nothing-to-land', { meanwhile });
  });
});

describe('only what was submitted lands', () => {
  test('a squashed group of old branches undoes nothing that landed since they began', async () => {
    const p = await project([], { files: { text: 'a\n\n\n\nb\n\n\n\nc\n', doomed: '' } });
    await p.submitted('top', { text: 'A\n\n\n\nb\n\n\n\nc\n' });
    await p.submitted('bottom', { text: 'a\n\n\n\nb\n\n\n\nC\n' });
    p.commitToMain({ text: 'a\n\n\n\nB\n\n\n\nc\n', doomed: null, added: 'new' });
    await p.land();
    expect([p.repo.read('text'), p.files()]).toEqual(['A\n\n\n\nB\n\n\n\nC\n', ['added', 'text']]);
  });

  test('commits that a branch gains while it is queued stay behind', async () => {
    const p = await project();
    await p.submitted('task', { one: '' });
    commitFiles(p.desk, { unreviewed: '' });
    await p.land();
    expect(p.files()).toEqual(['one']);
  });

  test('a branch built on a rejected one waits, goes back, and lands alone after the rebase that it was told', async () => {
    const p = await project(['protect = under']);
    await p.submitted('under', { under: '' });
    await p.submitted('over', { over: '' }, { from: 'under' });
    expect((await p.landFails('nothing-to-land')).message).toContain("'over': it waits for 'under'");
    await handoff.reject(p.person, { task: 'under', text: 'No' });
    await handoff.approve(p.person, { task: 'over' });
    const { returned } = await p.land();
    expect([returned, p.files()]).toMatchObject([[{ task: 'over', why: 'conflict' }], []]);
    p.desk.git(...returned[0].detail.split('run: git ')[1].split(' '));
    await p.resubmit('over', {});
    await p.land();
    expect(p.files()).toEqual(['over']);
  });

  test('a branch built on a squashed one brings only its own part', async () => {
    const p = await project();
    await p.submitted('under', { text: 'one\n', draft: 'x' });
    await p.submitted('over', { text: 'two\n', draft: null }, { from: 'under' });
    expect((await handoff.review(p.person, { task: 'over' })).builtOn).toEqual(['under']);
    expect(outcomeOf(await p.land())).toEqual(['under', 'over']);
    expect([p.files(), p.repo.read('text')]).toEqual([['text'], 'two\n']);
  });

  test("a task that submits another's commit and adds nothing does not make that commit its own", async () => {
    const p = await project();
    await p.submitted('work', { one: '' });
    await p.submitted('look', null, { from: 'work' });
    await handoff.reject(p.person, { task: 'work', text: 'Add the second' });
    await p.resubmit('work', { two: '' });
    expect([outcomeOf(await p.land()), p.files()]).toEqual([
      ['look', 'work'],
      ['one', 'two'],
    ]);
  });

  test('a branch built on commits that were taken off the target does not bring them back', async () => {
    const p = await project();
    p.commitToMain({ secret: '' });
    await p.submitted('task', { one: '' });
    p.repo.git('reset', '-q', '--hard', 'HEAD^');
    expect([outcomeOf(await p.land()), p.files()]).toEqual([['task: conflict'], []]);
  });

  test('a branch from before the whole history was rewritten goes back, and holds up no other', async () => {
    const p = await project();
    await p.submitted('old', { one: '' });
    p.repo.git('reset', '-q', '--hard', p.repo.git('commit-tree', '-m', 'Afresh', 'main^{tree}'));
    await p.submitted('new', { two: '' });
    expect(outcomeOf(await p.land())).toEqual(['new', 'old: conflict']);
  });
});

describe('blame', () => {
  test('of two good changes that break together, the second goes back with the output, and the rest land', async () => {
    const p = await project([REQUIRE]);
    for (const id of ['fuel', 'spark', 'last']) await p.submitted(id, { [id]: '' });
    const reply = await p.land();
    expect([outcomeOf(reply), p.files()]).toEqual([
      ['fuel', 'last', 'spark: failed'],
      ['fuel', 'last'],
    ]);
    // The batch, the target, two prefixes, the failure once more, and the rest.
    expect(reply.rounds).toBe(6);
    expect((await handoff.claim(p.worker, { task: 'spark' })).brief).toContain('it caught fire');
  });

  test('a target that was red already blames nobody, asks once, and takes a change that mends it', async () => {
    const p = await project([REQUIRE]);
    await p.submitted('task', { one: '' });
    p.commitToMain({ red: '' });
    for (const _ of [1, 2])
      expect((await p.landFails('target-red')).data).toMatchObject({ task: 'red-target', output: 'it is red' });
    expect([await p.stages('task'), (await p.task('red-target')).state]).toEqual([['queued'], 'blocked']);
    await p.submitted('mend', { red: null });
    expect(outcomeOf(await p.land())).toEqual(['task', 'mend']);
    expect((await p.task('red-target')).state).toBe('abandoned');
  });

  test('a set-up that fails on the target blames nobody', async () => {
    const p = await project(['setup = false']);
    await p.submitted('task', { one: '' });
    await p.landFails('setup-failed');
    expect(await p.stages('task')).toEqual(['queued']);
  });

  test("a task's own command, which fails without the task, does not make the target red", async () => {
    const p = await project();
    await p.submitted('task', { one: '' }, { require: ["sh -c 'test -e one && test ! -e two'"] });
    p.commitToMain({ two: '' });
    expect(outcomeOf(await p.land())).toEqual(['task: failed']);
  });

  test("a target that fails one task's own command holds up only that task", async () => {
    const p = await project([REQUIRE], { files: { 'old.sh': '' } });
    await p.submitted('stale', { one: '' }, { require: ['sh old.sh'] });
    await p.submitted('other', { two: '' });
    p.commitToMain({ 'old.sh': null });
    const reply = await p.land();
    expect([outcomeOf(reply), reply.stopped.code]).toEqual([['other'], 'target-red']);
    expect(await p.stages('stale')).toEqual(['queued']);
  });

  test('the set-up runs again when its script changes, and before a task is blamed', async () => {
    const files = { '.gitignore': 'deps\n', 'setup.sh': 'cp wanted deps', wanted: 'one' };
    const p = await project(['setup = sh ./setup.sh', 'require = cmp wanted deps'], { files });
    const landWith = async (id, change) => {
      await p.start(id, change);
      p.desk.write('deps', p.desk.read('wanted'));
      await p.submit(id);
      return outcomeOf(await p.land());
    };
    expect(await landWith('warm', { one: '' })).toEqual(['warm']);
    expect(await landWith('more', { wanted: 'two' })).toEqual(['more']);
    expect(await landWith('broken', { 'setup.sh': 'exit 1' })).toEqual(['broken: failed']);
  });

  test("a change whose submodule's commit cannot be fetched goes back, and a stray repository is refused", async () => {
    const p = await project([REQUIRE]);
    await p.start('lost', null);
    p.desk.git('init', '-q', 'inner');
    p.desk.git('-C', 'inner', 'commit', '-q', '--allow-empty', '-m', 'Only here');
    p.desk.commit();
    await handoff.captureRequired(p.worker, { task: 'lost' });
    await p.repo.rejects('uncommitted-changes', () => handoff.submit(p.worker, { task: 'lost' }));
    commitFiles(p.desk, { '.gitmodules': '[submodule "inner"]\npath = inner\nurl = ./nowhere\n' });
    await p.submit('lost');
    rmSync(join(p.desk.path, 'inner'), { recursive: true });
    await p.submitted('good', { one: '' });
    const reply = await p.land();
    expect([outcomeOf(reply), p.files()]).toEqual([['good', 'lost: failed'], ['one']]);
    expect(reply.returned[0].detail).toContain('git submodule');
  });

  test('a failure that does not repeat lands, and is recorded as flaky with both runs', async () => {
    const p = await project([REQUIRE]);
    await p.submitted('task', { one: '' });
    p.failOnce();
    const reply = await p.land();
    expect([outcomeOf(reply), reply.flaky]).toMatchObject([['task'], [{ task: 'task', command: 'sh check.sh' }]]);
    const outputs = await Promise.all(reply.flaky[0].reports.map((report) => p.repo.run('cat', report)));
    expect(outputs.map(({ stdout }) => stdout)).toEqual(['bad luck\n', '']);
    expect(await handoff.check(p.person)).toMatchObject({ passed: true });
  });
});

describe('a worker cannot lower its own gate', () => {
  const heldFor = async (p) => (await p.landFails('nothing-to-land')).data.heldBack.map(({ detail }) => detail);

  test('by approving itself, under its own name or in its own session', async () => {
    const p = await project(['approvals = 1']);
    p.worker.session = 'one';
    await p.submitted('task', { one: '' });
    for (const disguise of [{ session: 'two' }, { agent: 'person' }])
      await p.repo.rejects('own-work', () => handoff.approve({ ...p.worker, ...disguise }, { task: 'task' }));
    expect(await heldFor(p)).toEqual(['it needs 1 more approval: the policy asks for 1 approval']);
  });

  test('by submitting other work under an earlier approval', async () => {
    const p = await project(['approvals = 1']);
    const seen = await p.submitted('task', { one: '' });
    await handoff.approve(p.person, { task: 'task' });
    await handoff.close(p.worker, { task: 'task' });
    await p.resubmit('task', { two: '' });
    await p.repo.rejects('submission-changed', () => handoff.approve(p.person, { task: 'task', expect: seen }));
    expect(await heldFor(p)).toHaveLength(1);
  });

  test('by an approval from a key that the policy does not name, or by one reviewer twice', async () => {
    const p = await project(['approvals = 2', 'reviewer = b'], { shared: true });
    await p.submitted('task', { one: '' });
    await p.repo.rejects('not-a-reviewer', () => handoff.approve(p.person, { task: 'task' }));
    const reviewer = await p.b.connect('reviewer');
    for (const _ of [1, 2]) await handoff.approve(reviewer, { task: 'task' });
    expect(await heldFor(p)).toEqual(['it needs 1 more approval: the policy asks for 2 approvals']);
  });

  test('by clearing its requirements, even after an approval', async () => {
    const p = await project([REQUIRE]);
    await p.submitted('task', { one: '' }, { require: ['true'] });
    await handoff.approve(p.person, { task: 'task' });
    await handoff.edit(p.worker, { task: 'task', require: [] });
    expect(await heldFor(p)).toEqual(["it needs 1 more approval: 'claude' removed its own requirement of 'true'"]);
    await handoff.approve(p.person, { task: 'task' });
    expect(outcomeOf(await p.land())).toEqual(['task']);
  });

  test('by weakening the tests, moving them away, or weakening the policy', async () => {
    const p = await project(['protect = test/'], { files: { 'test/login': 'strict\n' } });
    await p.submitted('weaken', { 'test/login': 'lax\n' });
    await p.submitted('move', { 'test/login': null, elsewhere: 'strict\n' });
    await p.submitted('policy', { '.handoffconfig': policyOf() });
    expect((await heldFor(p)).map((detail) => detail.split('it changes ')[1])).toEqual([
      'protected paths: test/login',
      'protected paths: test/login',
      '.handoffconfig',
    ]);
  });

  test('by changing a file at the root that two stars protect', async () => {
    const p = await project(['protect = **/*.test.js', 'protect = **/spec/']);
    await p.submitted('task', { 'login.test.js': '', 'spec/one': '', 'deep/spec/two': '' });
    expect((await heldFor(p))[0]).toMatch(/deep\/spec\/two.*login\.test\.js.*spec\/one/);
  });

  test('by claiming its own question', async () => {
    const p = await project([REQUIRE]);
    await p.start('task', null);
    await handoff.block(p.worker, { task: 'task', reason: 'May I?', human: true });
    await p.repo.rejects('needs-human', () => handoff.claim(p.worker, { task: 'task' }));
    expect(await readyAt(p.worker)).toEqual([]);
  });
});
