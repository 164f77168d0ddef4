// The dispatcher, with agents that only sleep and write a file. It reads /proc, so it needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { elapsed, git, handoff, PROGRAM, report, reportRatio } from '../measure.js';
import { copyOfStore, newRepository, withHome } from '../stores.js';

const [TASKS, SLOTS, AGENT_SECONDS] = [16, 4, 20];
const TICKS_A_SECOND = 100;

export default async function dispatcher({ size }) {
  const place = newRepository('run');
  const home = withAgents(place, TASKS, AGENT_SECONDS);
  writeFileSync(join(home.cwd, 'hooks/pre-receive'), '#!/bin/sh\necho >> pushes\n', { mode: 0o755 });
  const ms = elapsed(() => handoff(place, ['run', '--agent', `bot:${SLOTS}`]));
  reportRatio(
    `A run of ${TASKS} tasks in ${SLOTS} slots, against its agents' own time`,
    ms,
    (1000 * AGENT_SECONDS * TASKS) / SLOTS,
    1.25,
  );
  report('Pushes for each task that it landed', readFileSync(join(home.cwd, 'pushes')).length / TASKS, '', {
    limit: 4,
  });

  const large = await copyOfStore(size);
  withAgents(large, 16, 600);
  const child = spawn(process.execPath, [PROGRAM, 'run', '--agent', 'bot:16', '--label', 'bench'], large);
  let told = '';
  child.stdout.on('data', (chunk) => (told += chunk));
  while (told.split('attempt 1').length <= 16 && child.exitCode === null) await sleep(200);
  await sleep(20_000);
  // Long enough to take in one renewal of the claims.
  const [before, seconds] = [ticksOf(child.pid), 100];
  await sleep(seconds * 1000);
  const percent = (100 * (ticksOf(child.pid) - before)) / TICKS_A_SECOND / seconds;
  const [, peak] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'));
  child.kill('SIGINT');
  await once(child, 'close');
  report(`The dispatcher's memory, with ${size} tasks and 16 slots`, peak / 1000, ' MB', { limit: 200 });
  report('Its share of a core while it waits, with the git that it starts', percent, '%', { limit: 2 });
}

function withAgents(place, tasks, seconds) {
  writeFileSync(join(place.cwd, '.handoffconfig'), '[handoff]\nrequire = true\n');
  git(place, 'add', '.');
  git(place, 'commit', '-qm', 'Policy');
  git(place, 'config', 'handoff.runner.bot.command', `sh -c 'sleep ${seconds}; echo > $GIT_HANDOFF_TASK'`);
  git(place, 'config', 'handoff.worktrees', '.git/bench-worktrees');
  const home = withHome(place);
  for (let index = 0; index < tasks; index++) handoff(place, ['add', `Task ${index}`, '--label', 'bench']);
  handoff(place, ['sync']);
  return home;
}

/** Its own time, and that of the children that it has waited for. */
function ticksOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}
