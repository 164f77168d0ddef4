// Most of a command's time goes on starting git, so the number of git processes is held to a limit. It counts git's own
// children, and the user's commands too.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { policyOf } from '../support/landing.js';
import { store } from '../support/sandbox.js';

/** Runs a script in a project with a policy and a local store, and returns the command line of every git that it started. */
async function gitProcessesOf(script) {
  const repo = await store();
  repo.write('.handoffconfig', policyOf('require = true'));
  repo.commit('Add a policy');
  // As in a clone, the project's history is packed.
  repo.git('gc', '-q');
  repo.git('config', 'handoff.runner.bot.command', "sh -c 'echo new > file'");
  // As in git's defaults, which start a process after each commit.
  repo.git('config', 'maintenance.auto', 'true');
  const trace = join(repo.box.path, 'trace');
  const { status, stderr } = await repo.withEnv({ GIT_TRACE2_EVENT: trace }).exec('sh', ['-ec', script]);
  expect(status, stderr).toBe(0);
  expect(repo.git('show', 'main:file')).toBe('new');
  const events = readFileSync(trace, 'utf8').trim().split('\n');
  return events.flatMap((line) => (line.startsWith('{"event":"start"') ? [JSON.parse(line).argv.join(' ')] : []));
}

test.each([
  [
    'by hand',
    70,
    `git handoff add Task --id task
    git worktree add -q ../desk -b desk
    cd ../desk
    git handoff claim task --as ada
    echo new > file
    git add file
    git commit -qm Work
    git handoff capture --required --as ada
    git handoff submit --as ada
    git handoff land`,
  ],
  ['through run', 92, 'git handoff add Task --id task; git handoff run --agent bot'],
])('one task %s starts at most %i git processes', async (_, limit, script) => {
  const started = await gitProcessesOf(script);
  expect(started.filter((line) => line.includes('update-ref'))).not.toEqual([]);
  expect(started.length, started.join('\n')).toBeLessThanOrEqual(limit);
});
