import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { listIntents } from '../../../lib/ledger/intents.js';
import { readLedger } from '../../../lib/ledger/read.js';
import { httpRemote } from '../../support/http-remote.js';
import { eventually } from '../../support/processes.js';
import { sharedStore } from '../../support/sandbox.js';
import { claimedTask, placeAt, surroundings } from '../../support/worktrees.js';

const LEDGER = 'refs/handoff/ledger';
const MOVE = ['move', 'login', '--branch', 'fix', '--as', 'claude', '--operation', 'go'];

/** Has git run a command as it writes README.md into a new worktree. Returns the file that says so. */
function duringCheckout(repo, command) {
  const script = repo.write(
    '.git/smudge',
    `(cd '${repo.path}' && unset GIT_DIR GIT_WORK_TREE && ${command}) </dev/null >&2 && cat`,
  );
  for (const [key, value] of Object.entries({ smudge: `sh '${script}'`, clean: 'cat', required: 'true' }))
    repo.git('config', `filter.probe.${key}`, value);
  return repo.write('.git/info/attributes', 'README.md filter=probe\n');
}

const typesOf = async (context, { envelopes }) => {
  const { entries } = await handoff.log(context, {});
  return envelopes.map((id) => entries.find((entry) => entry.id === id).type);
};

test('one commit ends the run as interrupted, rebinds the task and queues its continuation', async () => {
  const { repo, claude } = await claimedTask();
  const before = repo.git('rev-parse', LEDGER);
  const { task, worktree } = await handoff.move(claude, { branch: 'fix/login', next: 'Carry on' });

  // Each commit is a state that some reader can see, or that a crash can leave.
  const seen = [];
  for (const commit of repo.git('rev-list', '--reverse', `${before}..${LEDGER}`).split('\n')) {
    const { state, branch, runs, handoff: left } = (await readLedger(claude, commit)).board.task(task.uid);
    seen.push({ state, branch, run: runs.at(-1)?.outcome, next: left?.next });
  }
  expect(seen).toEqual([{ state: 'waiting', branch: 'fix/login', run: 'interrupted', next: 'Carry on' }]);
  expect((await handoff.log(claude, {})).entries).toContainEqual(
    expect.objectContaining({ type: 'move', reason: 'workspace_changed' }),
  );
  expect(worktree).toEqual({ branch: 'fix/login', path: join(repo.box.path, 'repo-fix-login') });
  expect(listIntents(claude.repository, 'open')).toEqual([]);

  await repo.rejects('handoff-waiting', () => handoff.done(claude, { task: 'login' }));
  expect((await repo.rejects('wrong-worktree', () => handoff.resume(claude))).hint).toContain(`cd ${worktree.path} &&`);
  const resumed = await handoff.resume(await placeAt(repo, worktree.path).connect('claude'));
  expect(resumed.task.claim).toMatchObject({ generation: 2, branch: 'fix/login' });
  expect(resumed.handoff.needs).toEqual([]);
});

test("it claims an open task itself, at a base and path of your choice, and leaves the session's other task", async () => {
  const { repo } = await claimedTask();
  const base = repo.git('rev-parse', 'HEAD');
  repo.commit();
  const codex = await repo.at('src').connect('codex', { session: 'one' });
  const { task: other } = await handoff.add(codex, { title: 'Other', id: 'other', claim: true });
  await handoff.add(codex, { title: 'Docs', id: 'docs', after: ['login'] });

  const moved = await handoff.move(codex, { task: 'docs', branch: 'docs', base: 'HEAD~', path: '../../a b/docs' });
  expect(await typesOf(codex, moved.receipt)).toEqual(['claim', 'move', 'offer']);
  expect(codex.warnings).toEqual(["'docs' cannot be done before: login"]);
  expect(moved.worktree.path).toBe(join(repo.box.path, 'a b/docs'));
  expect(placeAt(repo, moved.worktree.path).git('rev-parse', 'HEAD')).toBe(base);
  expect((await handoff.show(codex, { task: 'other' })).task).toEqual(other);
});

test('the continuation keeps the context and the reports of the handoff before it', async () => {
  const { repo, claude } = await claimedTask();
  const { report } = await handoff.capture(claude, { command: ['echo', 'seen'] });
  await handoff.yieldTask(claude, { to: 'codex', goal: 'Log in', next: 'Read' });
  await repo.rejects('wrong-recipient', () => handoff.move(claude, { task: 'login', branch: 'fix' }));

  const codex = await repo.connect('codex');
  const moved = await handoff.move(codex, { branch: 'fix', next: 'Write' });
  expect(await typesOf(codex, moved.receipt)).toEqual(['resume', 'move', 'offer']);
  expect((await handoff.inspect(codex, { task: 'login' })).handoff).toMatchObject({
    context: { goal: 'Log in', exact_next_action: 'Write' },
    checks: { reports: { items: [{ evidence: { sha256: report.sha256 } }] } },
  });
});

test('uncommitted changes are copied with carry, and otherwise stay behind with a warning', async () => {
  const { repo, claude } = await claimedTask();
  repo.write('staged', 'one\n');
  repo.git('add', 'staged');
  repo.write('staged', 'two\r\n');
  repo.write('bin/untracked', '#!/bin/sh\n', 0o755);
  rmSync(join(repo.path, 'README.md'));
  const status = repo.git('status', '--porcelain=v2', '-uall');

  const there = placeAt(repo, (await handoff.move(claude, { branch: 'fix', carry: true })).worktree.path);
  expect([there, repo].map((place) => place.git('status', '--porcelain=v2', '-uall'))).toEqual([status, status]);
  expect([there.read('staged'), claude.warnings]).toEqual(['two\r\n', []]);

  const successor = await there.connect('claude');
  const { worktree } = await handoff.move(successor, { branch: 'clean' });
  expect(placeAt(repo, worktree.path).git('status', '--porcelain')).toBe('');
  expect(successor.warnings).toEqual([expect.stringContaining('3 paths stay behind')]);
});

test('a repeated operation returns the first sequence, and makes nothing', async () => {
  const { repo, claude } = await claimedTask();
  const request = { branch: 'fix', operation: 'go' };
  const together = await Promise.all([handoff.move(claude, request), handoff.move(claude, request)]);
  expect(together.map(({ receipt }) => receipt.replayed).sort()).toEqual([false, true]);
  const [first] = together;
  const [refs, made] = [repo.refs(), surroundings(repo)];
  expect(await handoff.move(claude, request)).toEqual({ ...first, receipt: { ...first.receipt, replayed: true } });
  await repo.rejects('operation-reused', () => handoff.move(claude, { ...request, branch: 'other' }));
  expect([repo.refs(), surroundings(repo)]).toEqual([refs, made]);

  repo.git('worktree', 'remove', first.worktree.path);
  expect((await handoff.move(claude, request)).worktree).toEqual({ branch: 'fix', path: null });
  expect((await handoff.resume(claude)).task.claim).toMatchObject({ branch: 'main' });
});

describe('a refused move', () => {
  test('leaves nothing behind, and removes nothing that was there', async () => {
    const { repo, claude } = await claimedTask();
    repo.git('branch', 'taken');
    repo.commit();
    repo.box.folder('occupied').write('mine', 'kept');
    repo.box.folder('empty');
    const before = surroundings(repo);
    const refusals = [
      ['branch-exists', { branch: 'taken' }],
      ['branch-unavailable', { branch: 'taken/below' }],
      ['path-exists', { path: '../occupied' }],
      ['wrong-generation', { generation: 7 }],
      ['usage', { carry: true, base: 'taken', path: '../empty' }],
      ...['a b', '--force', '@{-1}', 'HEAD', ''].map((branch) => ['invalid-field', { branch }]),
      ...['nowhere', '--all', 'HEAD^{tree}', '^HEAD'].map((base) => ['invalid-field', { base }]),
    ];
    for (const [code, fields] of refusals)
      await repo.rejects(code, () => handoff.move(claude, { task: 'login', branch: 'fix', ...fields }));
    const codex = await repo.connect('codex');
    await repo.rejects('not-holder', () => handoff.move(codex, { task: 'login', branch: 'fix' }));
    duringCheckout(repo, 'exit 1');
    await repo.rejects('checkout-failed', () => handoff.move(claude, { branch: 'fix' }));
    expect([surroundings(repo), listIntents(claude.repository, 'open')]).toEqual([before, []]);
  });

  test('removes the branch and worktree that it made before it lost the claim', async () => {
    const { repo, claude } = await claimedTask();
    duringCheckout(repo, 'git handoff claim login --as codex --takeover --reason Urgent');
    repo.write('draft', 'kept');
    const before = surroundings(repo);
    const request = { branch: 'fix', path: '../new/folder', carry: true };
    await expect(handoff.move(claude, request)).rejects.toMatchObject({ code: 'claim-lost' });
    expect([surroundings(repo), repo.read('draft')]).toEqual([before, 'kept']);
  });
});

describe('a move of unknown outcome', () => {
  test.for(['loseReply', 'loseRequest'])('(%s) removes nothing, and its repeat makes nothing twice', async (fault) => {
    const { remote, a } = await sharedStore();
    const claude = await a.connect('claude');
    await handoff.add(claude, { title: 'Fix the login', id: 'login', claim: true });
    (await httpRemote(remote, [a]))[fault]();
    a.write('draft', 'carried');
    const request = { branch: 'fix', carry: true };
    const error = await handoff.move(claude, request).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'outcome-unknown', hint: expect.stringContaining('left in place') });
    const made = surroundings(a);
    expect(placeAt(a, `${a.path}-fix`).read('draft')).toBe('carried');

    const { task, receipt } = await handoff.move(claude, { ...request, operation: error.data.operation });
    expect([task.state, receipt.replayed]).toEqual(['waiting', fault === 'loseReply']);
    expect((await handoff.log(claude, {})).entries.filter(({ type }) => type === 'offer')).toHaveLength(1);
    expect(surroundings(a)).toEqual(made);
  });

  test('that was killed during the checkout is explained by reconcile, and finished by its repeat', async () => {
    const { repo, claude } = await claimedTask();
    const attributes = duringCheckout(repo, `kill -9 $(cat '${repo.box.path}/pid')`);
    const killed = repo.run(...MOVE);
    repo.box.folder('.').write('pid', String(killed.child.pid));
    expect((await killed).signal).toBe('SIGKILL');
    await eventually(() => existsSync(join(repo.path, '.git/worktrees/repo-fix/locked'))).toBe(false);
    rmSync(attributes);

    expect((await handoff.show(claude, { task: 'login' })).task.state).toBe('claimed');
    expect((await repo.ok('reconcile')).operations).toMatchObject([
      { operation: 'go', outcome: 'did-not-happen', detail: expect.stringContaining('git worktree remove') },
    ]);
    const { hint } = await repo.rejects('branch-exists', () => handoff.move(claude, { branch: 'fix' }));
    expect(hint).toContain('--operation go');
    await repo.rejects('operation-reused', () => handoff.move(claude, { branch: 'other', operation: 'go' }));

    const { task, worktree } = await repo.ok(...MOVE);
    expect([task.state, existsSync(join(worktree.path, 'README.md'))]).toEqual(['waiting', true]);
    expect(readdirSync(join(repo.path, '.git/worktrees'))).toHaveLength(1);
    expect(listIntents(claude.repository, 'open')).toEqual([]);
  });
});
