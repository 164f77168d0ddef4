import { describe, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { redact } from '../../lib/sharing/redact.js';
import { publishedReportPath } from '../../lib/views/pages/published.js';
import { dataIn } from '../support/live-board.js';
import { crawl } from '../support/review.js';
import { sharedStore, store } from '../support/sandbox.js';

const BRANCH = 'handoff-board';
const history = (repo) => repo.git('log', '-p', BRANCH, '--');

/** Captures a report whose text is nowhere else, not even in its command. */
async function captureText(repo, context, text, options = {}) {
  const path = repo.write('../output', text);
  return (await handoff.capture(context, { task: 'one', command: ['cat', path], ...options })).report;
}

async function withTask(repo) {
  const context = await repo.connect('claude');
  await handoff.add(context, { id: 'one', title: 'One', claim: true });
  return context;
}

describe('publish', () => {
  test('it writes linked pages, a graph and exact reports, and touches nothing else', async () => {
    const repo = await store();
    const context = await withTask(repo);
    await handoff.add(context, { id: 'two', title: 'Two', after: ['one'] });
    const { sha256 } = await captureText(repo, context, 'plain\r\n\x1b[0m');
    await captureText(repo, context, 'for my eyes', { private: true });
    repo.write('staged.txt', 'staged');
    repo.git('add', '.');
    repo.write('README.md', 'edited');
    const state = () => [repo.git('status', '--porcelain=v2', '--branch'), repo.read('.git/index')];
    const before = state();

    const first = await repo.ok('publish');
    expect(first).toMatchObject({
      branch: BRANCH,
      changed: true,
      tasks: 2,
      reports: 1,
      pushedTo: null,
      follows: false,
    });
    expect(state()).toEqual(before);
    expect(['.gitattributes', ...crawl(repo, BRANCH)].sort()).toEqual(
      repo.git('ls-tree', '-r', '--name-only', BRANCH).split('\n'),
    );
    expect(repo.git('show', `${BRANCH}:${publishedReportPath(sha256)}`)).toBe('plain\r\n\x1b[0m');
    expect(repo.git('show', `${BRANCH}:README.md`)).toMatch(/```mermaid\n.*one \(claimed\).*two \(open\).*t0 --> t1/s);
    expect(repo.git('log', '--format=%s', BRANCH)).toContain('[skip ci]');
    expect(history(repo)).not.toContain('for my eyes');
    const { page } = await handoff.boardPage(context);
    expect(dataIn(page).reports.map(({ text }) => text)).toContain('plain\n');
    expect(page).not.toContain('for my eyes');

    expect(await handoff.publish(context)).toMatchObject({ changed: false, commit: first.commit });
    await handoff.note(context, { task: 'one', text: 'More' });
    expect(await handoff.publish(context)).toMatchObject({ changed: true, restarted: false, reports: 1 });
    expect(repo.git('rev-parse', `${BRANCH}~`)).toBe(first.commit);
    repo.git('fsck', '--strict');
  });

  test('it never overwrites a branch that it did not make, or one that is checked out', async () => {
    const repo = await store();
    const context = await repo.connect();
    const refuses = (code, request) => repo.rejects(code, () => handoff.publish(context, request));
    repo.git('branch', 'feature');
    await refuses('foreign-branch', { branch: 'feature' });
    await refuses('branch-checked-out', { branch: 'main' });
    for (const branch of ['', '-f', 'a..b', 'HEAD', 'handoff', 'handoff/ledger'])
      await refuses('invalid-field', { branch });
    await refuses('no-home-remote', { follow: true });

    await handoff.publish(context);
    const other = repo.worktree('other');
    other.git('checkout', '-q', BRANCH);
    await refuses('branch-checked-out');
    other.write('mine.txt', 'mine');
    other.git('add', '.');
    other.git('commit', '-q', '--amend', '--no-edit');
    other.git('checkout', '-q', '--orphan', 'unborn');
    await refuses('foreign-branch');
    await refuses('branch-checked-out', { branch: 'unborn' });
  });

  test('two clones share the remote’s branch, and a redacted report leaves its history for good', async () => {
    const { a, b, remote } = await sharedStore({ reports: 'plain' });
    const [admin, stale] = [await withTask(a), await b.connect()];
    const { sha256 } = await captureText(a, admin, 'regrettable');
    await captureText(a, admin, 'harmless');
    await handoff.sync(admin);
    const first = await handoff.publish(admin, { push: true });
    await handoff.add(stale, { title: 'Two' });
    await handoff.publish(stale, { push: true });
    expect(remote.git('rev-parse', `${BRANCH}~`)).toBe(first.commit);
    expect(history(remote)).toContain('regrettable');

    await redact(admin, { sha256, reason: 'Oops' });
    expect((await handoff.boardPage(admin)).page).not.toContain('regrettable');
    expect(await handoff.publish(admin)).toMatchObject({ restarted: true, reports: 1 });
    expect(await handoff.publish(admin, { push: true })).toMatchObject({ restarted: true });
    await handoff.publish(stale, { push: true });
    for (const repo of [a, b, remote]) {
      const reachable = repo.git('log', '-p', '--branches', '--remotes', '--reflog', '--', 'reports');
      expect(reachable).toContain('harmless');
      expect(reachable).not.toContain('regrettable');
    }

    a.git('push', '-q', '--no-verify', 'origin', 'main:theirs');
    await a.rejects('foreign-branch', () => handoff.publish(admin, { branch: 'theirs', push: true }));
    expect(remote.git('rev-parse', 'theirs')).toBe(a.git('rev-parse', 'main'));
  });

  test('it follows each sync until told not to, never fails one, and keeps sealed reports to itself', async () => {
    const { a, remote } = await sharedStore({ reports: 'sealed' });
    const context = await withTask(a);
    await captureText(a, context, 'under seal');
    await handoff.publish(context);
    expect(await a.ok('publish', '--follow')).toMatchObject({
      changed: true,
      follows: true,
      pushedTo: 'origin',
      reports: 0,
    });
    await handoff.add(context, { title: 'Followed' });
    await handoff.sync(await a.connect());
    expect(history(remote)).toContain('Followed');
    expect(history(remote) + (await handoff.boardPage(context)).page).not.toContain('under seal');

    remote.write('hooks/update', '#!/bin/sh\ntest "$1" != refs/heads/handoff-board\n', 0o755);
    const later = await a.connect();
    await handoff.add(later, { title: 'Declined' });
    expect(await handoff.sync(later)).toMatchObject({ sent: 1 });
    expect(later.warnings).toEqual([expect.stringContaining(`refused branch '${BRANCH}'`)]);
    a.git('checkout', '-q', BRANCH);
    expect(await handoff.publish(later, { follow: false })).toMatchObject({ follows: false, commit: null });
    await handoff.sync(later);
    expect(later.warnings).toHaveLength(1);
  });
});

describe('board', () => {
  test('the page says what a task waits for, why one was abandoned, and every run that printed a report', async () => {
    const repo = await store();
    const context = await withTask(repo);
    await handoff.capture(context, { task: 'one', command: ['false'] });
    await handoff.capture(context, { task: 'one', command: ['true'] });
    await handoff.add(context, { id: 'old', title: 'Old' });
    await handoff.add(context, { id: 'two', title: 'Two', after: ['old', 'one'] });
    await handoff.abandon(context, { task: 'old', reason: 'Superseded' });
    const { page } = await handoff.boardPage(context);
    const { tasks, reports } = dataIn(page);
    expect(tasks.map(({ row }) => row.detail).slice(1)).toEqual(['Waits for one', 'Superseded']);
    expect(reports).toMatchObject([{ text: '', runs: [{ outcome: 'exit 1' }, { outcome: 'exit 0' }] }]);
    expect(repo.git('show', 'refs/handoff/ledger:README.md')).toContain('1 open task cannot start until others end.');
    expect((await repo.run('show', 'old')).stdout).toMatch(/Reason +Superseded/);
  });

  test('it counts what a limit leaves out, and writes a page where it is told', async () => {
    const repo = await store();
    const context = await withTask(repo);
    for (const id of ['two', 'three']) await handoff.add(context, { id, title: id });
    await captureText(repo, context, `first${'.'.repeat(100_000)}last`);
    expect((await repo.ok('board', '--limit', '1')).ready).toMatchObject({ tasks: [{ id: 'two' }], total: 2 });
    expect(await repo.at('sub').ok('board', '--html', 'board.html')).toMatchObject({ html: 'board.html' });
    expect(dataIn(repo.read('sub/board.html')).reports[0].text).toMatch(
      /^first\.+\s+\[33.7 KiB left out here]\s+\.+last/,
    );
    await repo.fails(2, 'unwritable-file', 'board', '--html', 'missing/board.html');
  });
});
