// Stores that reviewers' views are tested on.
import { posix } from 'node:path';
import { expect } from 'vitest';
import * as handoff from '../../lib/index.js';
import { taskFolder } from '../../lib/model/layout.js';

/** Prints `verdict.txt`, and passes only if it says "pass". */
export const TEST = ['sh', 'test.sh'];

/** Text that would act if any view took it for more than text. Each piece names EVIL, so that a test can find it. */
export const HOSTILE = [
  '<script>window.EVIL=1</script><img src=x onerror="window.EVIL=1"> </pre></article></title></svg>"\'>',
  '[EVIL](https://example.com) ![EVIL](x) [[EVIL]] <https://example.com/EVIL> www.example.com/EVIL',
  '| EVIL | cell \\| `a\\|b` |\n|---|---|\n# EVIL\n===\n- EVIL\n1. EVIL\n    EVIL\n> EVIL\n/close',
  '```\nEVIL\n```` **EVIL** _EVIL_ ~~EVIL~~ $EVIL$ &lt;EVIL&gt; <!-- EVIL \\',
  'Fixes #1, closes GH-2, fixes KEY-3 and !4 for @EVIL :tada:\n\nSigned-off-by: EVIL',
  'EVIL"] --> x["y\nclick t0 call EVIL() %%{init: {}}%%',
  '\x1b[31mEVIL\x1b]0;title\x07\r\u009b2J \u202eEVIL',
].join('\n');

export function addTest(repo) {
  repo.write('test.sh', 'cat verdict.txt\ngrep -q pass verdict.txt\n');
  repo.write('verdict.txt', 'fail: empty returnTo\n');
  return repo.commit('Add a test');
}

/** One task that two agents finish through a handoff, and one in every other state. */
export async function workOnLogin(repo) {
  addTest(repo);
  const [claude, codex] = [await repo.connect('claude'), await repo.connect('codex')];
  const login = { task: 'login' };
  const { task } = await handoff.add(claude, {
    id: 'login',
    title: 'Fix the login redirect',
    body: 'After signing in, people land on a blank page.\n\n- It happens only when returnTo is empty.',
    labels: ['auth'],
    require: [TEST.join(' ')],
  });
  await handoff.claim(claude, login);
  const failed = await handoff.capture(claude, { ...login, command: TEST });
  await handoff.note(claude, { ...login, text: 'The session cookie is fine.' });
  const context = {
    exact_next_action: 'Handle the empty returnTo in auth.ts',
    decisions: ['Fall back to the home page'],
    risks: ['Open redirects'],
  };
  await handoff.yieldTask(claude, { ...login, to: 'codex', context });
  await handoff.resume(codex, login);
  repo.write('verdict.txt', 'pass: 12 tests\n');
  const passed = await handoff.capture(codex, { ...login, command: TEST });
  await handoff.done(codex, { ...login, result: 'An empty returnTo now leads home.' });
  repo.commit('Fix the login redirect');

  await handoff.add(claude, { id: 'launch', title: 'Launch the new sign-in' });
  await handoff.add(claude, { id: 'logout', title: 'Clear the session on logout', after: ['login'], parent: 'launch' });
  await handoff.add(claude, { id: 'audit', title: 'Log failed sign-ins', after: ['logout'], labels: ['auth'] });
  await handoff.add(claude, { id: 'docs', title: 'Describe the sign-in flow', priority: 3 });
  await handoff.add(claude, { id: 'sso', title: 'Add single sign-on', priority: 1, parent: 'launch' });
  await handoff.block(claude, { task: 'sso', reason: 'Which provider do we support?', human: true });
  await handoff.add(claude, { id: 'limits', title: 'Limit sign-in attempts', claim: true });
  await handoff.yieldTask(claude, { task: 'limits', context: { exact_next_action: 'Count by account' } });
  await handoff.claim(codex, { task: 'logout' });
  return { claude, codex, uid: task.uid, failed: failed.report, passed: passed.report };
}

/** Puts hostile text in every field that takes text. */
export async function workWithHostileText(repo, text = HOSTILE) {
  const label = '<b>EVIL</b> | @EVIL #1 "`*EVIL*';
  const agent = await repo.connect(label);
  const on = { task: 'hostile' };
  const command = [process.execPath, '-p', 'process.argv[1]', text];
  const { task } = await handoff.add(agent, { id: 'hostile', title: text, body: text, labels: [label], claim: true });
  await handoff.note(agent, { ...on, text });
  await handoff.capture(agent, { ...on, command });
  const context = {
    goal: text,
    exact_next_action: text,
    risks: [text],
    verification: [{ command: text, result: text }],
  };
  await handoff.yieldTask(agent, { ...on, to: label, reason: text, context });
  await handoff.add(agent, { id: 'GH-5', title: text, after: ['hostile'] });
  await handoff.block(agent, { task: 'GH-5', reason: text });
  return { agent, uid: task.uid };
}

export function pageOf(uid) {
  return `${taskFolder(uid)}/${uid.slice(0, 12)}.md`;
}

/** Follows every link from the board at `ref`, and gives the paths reached. A link that leads nowhere fails. */
export function crawl(repo, ref) {
  const files = repo.git('ls-tree', '-r', '--name-only', ref).split('\n');
  const reached = new Set(['README.md']);
  for (const path of reached) {
    expect(files).toContain(path);
    if (!path.endsWith('.md')) continue;
    for (const [, link] of repo.git('show', `${ref}:${path}`).matchAll(/\]\(([^)]+)\)/g))
      reached.add(posix.join(posix.dirname(path), link));
  }
  return [...reached];
}
