import { expect } from 'vitest';
import { CHECK, CHECK_LINE } from './scenes.js';

/** The main job, as `git handoff` from PATH. claude works in `first`, and codex in `second`. */
export async function runMainJob(first, second = first) {
  const run = async (place, status, ...args) => {
    const result = await place.exec('git', ['handoff', ...args]);
    expect(result.status, `${args.join(' ')}\n${result.stderr}`).toBe(status);
    return `${result.stdout}${result.stderr}`;
  };
  await run(first, 0, 'init');
  await run(first, 0, 'add', 'Fix the login redirect', '--id', 'login', '--require', CHECK_LINE);
  await run(first, 0, 'claim', 'login', '--as', 'claude');
  expect(await run(first, 1, 'capture', 'login', '--as', 'claude', '--', ...CHECK)).toMatch(/^checking\n/);
  await run(first, 0, 'yield', 'login', '--as', 'claude', '--to', 'codex', '--next', 'Create the file');
  expect(await run(second, 0, 'resume', 'login', '--as', 'codex')).toContain('> Create the file');
  expect(await run(second, 3, 'done', 'login', '--as', 'codex')).toContain('git handoff capture login --as codex --');
  second.write('fixed', '');
  await run(second, 0, 'capture', 'login', '--as', 'codex', '--', ...CHECK);
  await run(second, 0, 'done', 'login', '--as', 'codex');
  expect(await run(first, 0, 'verify')).toContain('8 envelopes and 1 report');
}
