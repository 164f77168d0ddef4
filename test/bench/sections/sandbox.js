// What confinement costs. It needs a machine on which the sandbox starts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { elapsed, git, handoff, median, report, reportRatio } from '../measure.js';
import { newRepository, withHome } from '../stores.js';

const COMMANDS = 10;
const ROUNDS = 3;
const TASKS = 16;
const SLOTS = 4;
const AGENT_SECONDS = 20;

export default function sandbox() {
  for (const [network, settings] of [
    ['an open network', []],
    ['a list of hosts', ['network = example.com']],
  ]) {
    const added = Array.from(
      { length: ROUNDS },
      () => timeOfCommands('on', settings) - timeOfCommands('off', settings),
    );
    report(`What the sandbox adds to a command, with ${network}`, median(added), ' ms', { limit: 1000 });
  }
  const place = project('on', ['require = true'], TASKS, AGENT_SECONDS);
  reportRatio(
    `A confined run of ${TASKS} tasks in ${SLOTS} slots, against its agents' own time`,
    elapsed(() => handoff(place, ['run', '--agent', `bot:${SLOTS}`])),
    (1000 * AGENT_SECONDS * TASKS) / SLOTS,
    1.25,
  );
}

/** The time of one of the commands that a run of one task starts: its checks on the target and on the work, and its agent. */
function timeOfCommands(mode, settings) {
  const required = Array.from({ length: COMMANDS }, (_, index) => `require = true ${index}`);
  const place = project(mode, [...required, ...settings], 1, 0);
  return elapsed(() => handoff(place, ['run', '--agent', 'bot'])) / (2 * COMMANDS + 1);
}

function project(mode, settings, tasks, seconds) {
  const place = newRepository('sandbox');
  writeFileSync(join(place.cwd, '.handoffconfig'), ['[handoff]', ...settings, ''].join('\n'));
  git(place, 'add', '.');
  git(place, 'commit', '-qm', 'Policy');
  git(place, 'config', 'handoff.sandbox', mode);
  git(place, 'config', 'handoff.runner.bot.command', `sh -c 'sleep ${seconds}; echo > $GIT_HANDOFF_TASK'`);
  git(place, 'config', 'handoff.worktrees', '.git/bench-worktrees');
  git(place, 'config', 'handoff.scratch', '.git/bench-checks');
  withHome(place);
  for (let index = 0; index < tasks; index++) handoff(place, ['add', `Task ${index}`]);
  handoff(place, ['sync']);
  return place;
}
