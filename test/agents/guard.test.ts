import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TOOLS } from '../../lib/agents/mcp/tools.js';
import { performerOf } from '../../lib/agents/performer.js';
import * as handoff from '../../lib/index.js';
import { sandbox, sharedStore, store } from '../support/sandbox.js';
import { editOf, handedOff, shell, toolCall, visitor } from './events.js';

const patch = (...lines) =>
  toolCall('apply_patch', { command: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

describe('who may change a worktree', () => {
  test('anyone, with no store or no handoff', async () => {
    const repo = sandbox().repo();
    const other = visitor(repo, 'codex', 's2');
    expect(await other.answer(editOf(repo))).toEqual({ background: [] });
    await handoff.init(await repo.connect());
    await handoff.add(await repo.connect('claude', { session: 's1' }), { title: 'Work', claim: true });
    expect(await other.answer(editOf(repo))).toEqual({ background: [] });
  });

  test('nobody while the handoff waits, and then only the session that resumed it', async () => {
    const { repo, claude, codex } = await handedOff();
    expect(await claude.denial()).toContain('git handoff close login');
    expect(await codex.denial()).toContain('If you are to carry on, run: git handoff resume login');
    await handoff.resume(await codex.context());
    expect(await codex.denial()).toBeUndefined();
    expect(await claude.denial()).toContain('git handoff claim login --takeover');
    expect(await visitor(repo, 'codex', 's3').denial()).toContain('Only that session');
  });

  test.each([
    ['close', (context) => handoff.close(context, { task: 'login' })],
    ['release', (context) => handoff.release(context)],
    ['block', (context) => handoff.block(context, { reason: 'Stuck' })],
    ['abandon', (context) => handoff.abandon(context, { reason: 'Not wanted' })],
    ['done', (context) => handoff.capture(context, { command: ['git', 'version'] }).then(() => handoff.done(context))],
  ])('anyone again after %s', async (_, end) => {
    const { claude, codex } = await handedOff();
    await handoff.resume(await codex.context());
    expect(await claude.denial()).toBeDefined();
    await end(await codex.context());
    expect(await claude.denial()).toBeUndefined();
  });

  test('not a displaced session, until it holds other work or the task is let go', async () => {
    const repo = await store();
    const [claude, codex] = [visitor(repo, 'claude', 's1'), visitor(repo.worktree('other'), 'codex', 's2')];
    await handoff.add(await claude.context(), { title: 'Work', id: 'work', claim: true });
    await handoff.claim(await codex.context(), { task: 'work', takeover: true, reason: 'It hung' });
    expect(await claude.denial()).toContain("your claim on 'work'");
    expect(await visitor(repo, 'claude', 's3').denial()).toBeUndefined();

    await handoff.add(await claude.context(), { title: 'More', id: 'more', claim: true });
    expect(await claude.denial()).toBeUndefined();
    await handoff.release(await claude.context(), { task: 'more' });
    expect(await claude.denial()).toBeDefined();
    await handoff.release(await codex.context());
    await handoff.claim(await codex.context(), { task: 'work' });
    expect(await claude.denial()).toBeUndefined();
  });

  test('what a fetch brought counts, as it does for status', async () => {
    const { a, b } = await sharedStore();
    const { claude } = await handedOff({}, a);
    await handoff.close(await b.connect('codex'), { task: 'login' });
    expect(await claude.denial()).toBeDefined();
    a.git('fetch', '-q');
    expect(await claude.denial()).toBeUndefined();
  });
});

describe('the rightful holder is not locked out', () => {
  test('after resuming under another name', async () => {
    const { repo, claude, codex } = await handedOff({});
    await handoff.resume(await repo.connect('reviewer', { session: 's2' }));
    expect(await codex.denial()).toBeUndefined();
    expect(await claude.denial()).toBeDefined();
  });

  test('after resuming with --as and --session, which the sender cannot then copy', async () => {
    const { repo, claude, codex } = await handedOff({});
    const line = shell('git handoff resume --as reviewer --session=mine');
    expect(await codex.denial(line)).toBeUndefined();
    await handoff.resume(await repo.connect('reviewer', { session: 'mine' }));
    expect(await claude.denial(line)).toBeUndefined();
    expect(await codex.denial()).toBeUndefined();
    expect(await claude.denial()).toBeDefined();
    expect(await visitor(repo, 'pi', 's9', { session: 'mine' }).denial()).toBeUndefined();
  });

  test.each(['resume', 'claim'])(
    'after %s over MCP with no session, which lets in no other session of that agent',
    async (tool) => {
      const { repo, claude } = await handedOff({ to: 'claude' });
      const next = visitor(repo, 'claude', 's2');
      expect(await next.denial(toolCall(`mcp__handoff__${tool}`, {}))).toBeUndefined();
      await TOOLS[tool].run(performerOf(await repo.connect('claude')), {});
      expect(await next.denial()).toBeUndefined();
      expect(await claude.denial()).toBeDefined();
    },
  );

  test("after a person resumed in the agent's name, whoever had tried before", async () => {
    const { repo, claude, codex } = await handedOff();
    await claude.denial(shell('git handoff resume'));
    await handoff.resume(await repo.connect('codex'));
    expect(await codex.denial()).toBeUndefined();
    expect(await claude.denial()).toBeDefined();
    // A hook that was installed by hand may not say which agent it serves.
    expect(await visitor(repo, null, 's2').denial()).toBeUndefined();
    expect(await visitor(repo, null, 's1').denial()).toBeDefined();
  });
});

describe('of the sessions that asked to resume', () => {
  const [inShell, overMcp] = [shell('git handoff resume login'), toolCall('mcp__handoff__resume', {})];

  // s1 is the sender. Each row has the calls in their order, the session that the claim bears, and who is let in.
  test.each([
    ['the one that the claim names', { s2: inShell, s3: inShell, s4: overMcp }, 's2', ['s2']],
    ['the one whose --session it bears', { s2: shell('git handoff resume --session x'), s3: inShell }, 'x', ['s2']],
    ['the one over MCP, if it names none', { s2: overMcp, s3: inShell }, null, ['s2']],
    ['one whose command saw another id, but not the sender', { s2: inShell, s1: inShell }, 'x', ['s2']],
    [
      'none that only asked for help',
      { s1: shell('git handoff resume -h'), s3: shell('git handoff resume --help') },
      's2',
      ['s2'],
    ],
    ['all that the claim cannot tell apart', { s2: overMcp, s3: overMcp }, null, ['s2', 's3']],
  ])('it lets in %s', async (_, calls, session, expected) => {
    const { repo } = await handedOff({});
    for (const [id, call] of Object.entries(calls)) await visitor(repo, 'claude', id).denial(call);
    await handoff.resume(await repo.connect('claude', { session }));
    const admitted = [];
    for (const id of ['s1', 's2', 's3', 's4']) if (!(await visitor(repo, 'claude', id).denial())) admitted.push(id);
    expect(admitted).toEqual(expected);
  });
});

test('an edit is judged by its path, and a shell command by its folder', async () => {
  const { repo, claude } = await handedOff();
  const [free, nested] = [repo.worktree('free'), repo.worktree('repo/nested')];
  const outsider = visitor(free, 'claude', 's1');
  symlinkSync(repo.path, join(free.path, 'link'));
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repo.box.repo('library').path, 'library');
  for (const event of [
    editOf(repo, 'not/there/yet.txt'),
    editOf(repo, 'library/README.md'),
    editOf(free, 'link/README.md'),
    toolCall('NotebookEdit', { notebook_path: join(repo.path, 'a.ipynb') }),
    toolCall('write', { path: '@../repo/a.txt' }),
    patch('*** Add File: fine.txt', '+a', '*** Delete File: ../repo/README.md'),
    patch('*** Update File: README.md', '*** Move to: ../repo/moved.md'),
    shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: ../repo/a.txt\n+a\n*** End Patch\nEND"),
  ])
    expect(await outsider.denial(event), JSON.stringify(event)).toContain('is handed off');
  for (const event of [
    editOf(free),
    editOf(nested),
    editOf(repo.box, 'notes.txt'),
    patch('*** Add File: ../free/a.txt'),
    toolCall('Read', { file_path: join(repo.path, 'README.md') }),
    toolCall('mcp__handoff__status', {}),
    shell('git handoff inspect login'),
  ])
    expect(await claude.denial(event), JSON.stringify(event)).toBeUndefined();
  expect(await outsider.denial(shell('npm test'))).toBeUndefined();
  expect(await visitor(repo.at('src'), 'claude', 's1').denial(shell('npm test'))).toBeDefined();
  expect(await claude.denial(toolCall('Write', {}))).toBeDefined();
});

test('Claude Code may leave a handed-off worktree, and may not delete it', async () => {
  const claude = visitor((await handedOff()).repo, 'claude', 's1', { wiredFor: 'claude' });
  expect(await claude.denial(toolCall('ExitWorktree', { action: 'keep' }))).toBeUndefined();
  expect(await claude.denial(toolCall('ExitWorktree', { action: 'remove' }))).toContain('is handed off');
});

describe('when state goes missing', () => {
  test('packed refs and a deleted cache change nothing', async () => {
    const { repo, claude } = await handedOff();
    repo.git('pack-refs', '--all');
    expect(await claude.denial()).toContain('is handed off');
    rmSync(join(repo.path, '.git/handoff/cache'), { recursive: true });
    expect(await claude.denial()).toContain('is handed off');
    await handoff.close(await claude.context(), { task: 'login' });
    expect(await claude.denial()).toBeUndefined();
  });

  test.each([
    ['a broken ref', 'not an id\n'],
    ['missing history', `${'1'.repeat(40)}\n`],
  ])('%s closes only the worktree that was guarded', async (_, content) => {
    const { repo, claude } = await handedOff();
    const [free, once] = [repo.worktree('free'), repo.worktree('once')];
    await handoff.yieldTask(await once.connect(), { goal: 'Earlier work' });
    await handoff.close(await once.connect());
    repo.write('.git/refs/handoff/ledger', content);
    const denial = await claude.denial();
    expect(denial).toContain('git handoff doctor --fix');
    expect(await claude.denial(shell('git handoff doctor --fix'))).toBeUndefined();
    for (const place of [free, once]) expect(await claude.denial(editOf(place))).toBeUndefined();
    rmSync(/by deleting (.*)/.exec(denial)[1]);
    expect(await claude.denial()).toBeUndefined();
  });

  test('a deleted worktree or store leaves no guard that cannot be lifted', async () => {
    const repo = await store();
    const gone = repo.worktree('gone');
    await handedOff({ to: 'codex' }, gone);
    repo.git('worktree', 'remove', gone.path);
    const claude = visitor(repo, 'claude', 's1');
    for (const place of [repo, gone]) expect(await claude.denial(editOf(place))).toBeUndefined();

    // git gives a new worktree at that path the old one's name, so the handoff waits there again.
    repo.git('worktree', 'add', '-q', gone.path, 'gone');
    expect(await claude.denial(editOf(gone))).toContain('git handoff close login');
    await handoff.close(await repo.connect('anyone'), { task: 'login' });
    expect(await claude.denial(editOf(gone))).toBeUndefined();

    await handoff.yieldTask(await claude.context(), { goal: 'More' });
    repo.git('update-ref', '-d', 'refs/handoff/ledger');
    expect(await claude.denial()).toBeUndefined();
  });
});

test("a claim is renewed once half its time has gone, once, and only on its holder's calls", async () => {
  const repo = await store();
  await handoff.add(await repo.connect('claude', { session: 's1' }), { title: 'Work', id: 'work', claim: true });
  const background = async (session, hours) => {
    const now = new Date(Date.now() + hours * 3_600_000);
    return (await visitor(repo, 'claude', session, { now }).answer(editOf(repo))).background;
  };
  expect(await background('s1', 1.9)).toEqual([]);
  expect(await background('s2', 2.1)).toEqual([]);
  expect(await background('s1', 2.1)).toEqual([
    { cwd: repo.path, args: ['renew', 'work', '--generation=1', '--as=claude', '--session=s1'] },
  ]);
  expect(await background('s1', 2.1)).toEqual([]);
});
