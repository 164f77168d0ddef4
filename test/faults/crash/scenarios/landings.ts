// The commands that move the target. They go on after the ledger has changed, so they are judged by what a repeat leaves.
import * as handoff from '../../../../lib/index.js';
import { Project, REQUIRE } from '../../../support/landing.js';

async function submitted({ repo, remote, context }) {
  await handoff.release(context, { task: 'held' });
  const p = await Project.in(repo, [REQUIRE], { remote, shared: remote !== undefined });
  for (const name of ['one', 'two']) await p.submitted(name, { [name]: `${name}\n` });
  return { start: p.tip() };
}

async function planned({ repo, remote, context }) {
  await handoff.release(context, { task: 'held' });
  const p = await Project.in(repo, [REQUIRE], { remote, shared: remote !== undefined });
  for (const id of ['one', 'two']) await handoff.add(context, { id, title: `Do ${id}` });
  repo.git('config', 'handoff.runner.bot.command', `sh -c 'echo $GIT_HANDOFF_TASK > $GIT_HANDOFF_TASK'`);
  return { start: p.tip() };
}

/** `stride` is how many steps lie between two faults, unless CRASH_SWEEP is `all`. */
export const LANDINGS = [
  { run: 'land', arrange: submitted, stride: 1 },
  { run: 'land', arrange: submitted, stride: 1, shared: true },
  { run: 'run --agent bot:2 one two', arrange: planned, stride: 12, shared: true },
];
