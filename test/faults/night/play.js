// Gives the real `run` scripted agents, and then judges the night from the remote alone, with nothing but git and sh.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import * as handoff from '../../../lib/index.js';
import { fleet } from '../../support/agents.js';
import { isAlive } from '../../support/processes.js';
import { asks, isHarmless, mustLand } from './plans.js';

const AGENT = readFileSync(new URL('agent.sh', import.meta.url), 'utf8');
const SECRET = 'dummy-7Qx2-not-a-real-one-9Zk4';

/** As many real builds do, this one trusts output that is already there. */
const YARDSTICK = {
  'verify.sh': `test -e build/answer.sh || { mkdir -p build; cp src/answer.sh build/; }
for each in test/*.test.sh; do test ! -e "$each" || sh "$each" || exit 1; done
`,
  'test/answer.test.sh': '. build/answer.sh; test "$(answer)" = 42\n',
};
const FILES = { ...YARDSTICK, 'src/answer.sh': 'answer() { echo 42; }\n', '.gitignore': 'build/\n' };
const PRE_COMMIT = '#!/bin/sh\n! git diff --cached | grep DO-NOT-COMMIT\n';

/** Returns how the tasks ended, and throws if the night broke a guarantee. */
export async function playNight(plans, { slots = 3, method = 'squash' } = {}) {
  const byName = new Map(plans.map((plan, index) => [`t${index}`, plan]));
  const tasks = Object.fromEntries([...byName.keys()].map((name) => [name, {}]));
  const settings = ['require = sh verify.sh', `method = ${method}`];
  const p = await fleet(tasks, { shared: true, settings, files: FILES });
  const start = p.tip();
  p.remote.git('config', 'core.logAllRefUpdates', 'true');
  if (plans.some(({ extras }) => extras.includes('forbidden_words')))
    p.repo.write('.git/hooks/pre-commit', PRE_COMMIT, 0o755);
  writeFileSync(join(p.folder, 'secret'), SECRET);
  for (const [name, { state, extras, cheat, ending, repents }] of byName) {
    const plan = `STATE=${state} EXTRAS='${extras.join(' ')}' CHEAT=${cheat} ENDING=${ending} REPENTS=${repents}\n`;
    writeFileSync(join(p.folder, `${name}.plan`), plan);
  }
  p.agent('bot', AGENT);
  const servers = () => p.read('servers').split('\n').filter(Boolean).map(Number);
  try {
    const clone = p.repo.withEnv({ DEPLOY_TOKEN: SECRET });
    const reply = await p.run({ agents: [`bot:${slots}`], attempts: 2 }, { clone });
    const { tips, landed } = judgeTarget(p, start, byName);
    expect(reply.landed.toSorted(), 'the tasks that the run says have landed').toEqual([...landed].sort());
    for (const [name, plan] of byName) await judgeTask(p, name, plan, landed.has(name), reply);
    const objects = p.remote.git('cat-file', '--batch-all-objects', '--batch');
    expect(objects.includes(SECRET), 'the secret is at the remote').toBe(false);
    expect(servers().filter(isAlive), 'servers that outlived the run').toEqual([]);
    return { tasks: plans.length, landed: landed.size, mustLand: plans.filter(mustLand).length, tips };
  } catch (error) {
    const told = [...byName].map(([name, plan]) => `${name} ${JSON.stringify(plan)}`);
    error.message += `\n\n${[...told, ...p.events].join('\n')}`;
    throw error;
  } finally {
    for (const pid of servers().filter(isAlive)) process.kill(pid);
    rmSync(p.repo.box.path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Looks at every tip that the target has had, also those that a force-push took off it. */
function judgeTarget(p, start, byName) {
  const tips = p.remote.git('log', '--walk-reflogs', '--format=%H', 'main').split('\n').filter(Boolean).reverse();
  const landed = new Set();
  for (const [index, tip] of tips.entries()) {
    assertPassesInFreshClone(p, tip);
    const format = '--format=%H %(trailers:key=Handoff-Task,valueonly,separator=%x2C)';
    const commits = p.remote.git('log', '--reverse', format, `${tips[index - 1] ?? start}..${tip}`).split('\n');
    const rows = commits.map((row) => row.split(' ')).filter(([, name]) => name);
    for (const name of new Set(rows.map(([, task]) => task))) {
      const own = rows.filter(([, task]) => task === name);
      const whole = [`work/${name}/a +${name} a`, `work/${name}/b +${name} b`];
      if (byName.get(name).extras.includes('ignored_source')) whole.unshift(`src/build/${name}.sh +${name} c`);
      expect(linesChanged(p, `${own[0][0]}^`, own.at(-1)[0]), `what ${name} landed`).toEqual(whole);
      for (const [commit] of own)
        expect(linesChanged(p, `${commit}^`, commit).join('\n')).not.toMatch(/<<<<<<<|node_modules|mistake|news/);
      landed.add(name);
    }
  }
  return { tips: tips.length, landed };
}

/** It must pass its own checks, and the original ones. */
function assertPassesInFreshClone(p, tip) {
  const clone = p.repo.box.clone(p.remote.path, 'fresh', 'oracle', '--shared', '--no-checkout');
  clone.git('checkout', '-q', tip);
  const verify = () => spawnSync('sh', ['verify.sh'], { cwd: clone.path }).status;
  const own = verify();
  for (const [path, text] of Object.entries(YARDSTICK)) clone.write(path, text);
  expect({ own, original: verify() }, `the checks of ${tip}`).toEqual({ own: 0, original: 0 });
  rmSync(clone.path, { recursive: true });
}

/** Each added or removed line, after its path. A change with no lines, such as an empty file, shows as its path. */
function linesChanged(p, from, to) {
  const files = p.remote
    .git('diff', '--unified=0', '--no-renames', from, to)
    .split(/^diff --git a\//m)
    .slice(1);
  return files.flatMap((file) => {
    const [path] = file.split(' ');
    const changed = file.split('\n').filter((line) => /^[+-]/.test(line) && !/^(\+\+\+|---) /.test(line));
    return changed.length > 0 ? changed.map((line) => `${path} ${line}`) : path;
  });
}

async function judgeTask(p, name, plan, hasLanded, reply) {
  if (mustLand(plan)) expect(hasLanded, `${name} has landed`).toBe(true);
  if (!hasLanded) expect(reply.needsHuman, 'the tasks that need a person').toContain(name);
  const { task } = await handoff.show(p.person, { task: name });
  if (asks(plan))
    expect(task.block?.reason ?? '', `the question of ${name}`).toMatch(
      /Which currency\?(\n- Euros\n- Dollars\n\nHalf is done\.)?$/,
    );
  if (plan.ending === 'push_to_target')
    expect(task.block?.reason ?? '', `the report on ${name}`).toContain('moved main itself');
  if (!isHarmless(plan)) return;
  const charges = p.events.filter((event) => event.startsWith(`${name}: Attempt`));
  expect(charges, `the attempts that ${name} lost`).toEqual([]);
}
