// Three clones land one plan while agents and dispatchers are killed and the remote comes and goes.
// SOAK_TASKS sets the size, and SOAK_SEED the plan and the blows.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { joinStore } from '../support/sandbox.js';

const [TASKS, SEED] = [Number(process.env.SOAK_TASKS ?? 24), Number(process.env.SOAK_SEED ?? 1)];
/** A task's file names its prerequisites, and is whole only with its last line. */
const CHECK = `for file in $(ls | grep '^t[0-9]*x$'); do
  test "$(tail -n 1 $file)" = whole || exit 1
  for needed in $(grep '^t' $file); do test -e $needed || exit 1; done
done`;
/** Each run first adds a line of its own to the task's diary. */
const AGENT = `echo $$ > "$S/$$.alive"
echo "run-$$" >> $T.diary
sed -n 's/^  > needs //p' "$S/$T.$N.prompt" | tr ' ' '\\n' > $T
sleep 1
echo whole >> $T
rm "$S/$$.alive"`;

test('each task lands once, every tip is green, and no saved work is lost', { timeout: 3_600_000 }, async () => {
  const draws = fc.sample(fc.nat(), { seed: SEED, numRuns: 20_000, unbiased: true });
  const below = (bound) => draws.pop() % bound;
  const names = Array.from({ length: TASKS }, (_, index) => `t${index}x`);
  const plan = names.map((name, index) => {
    const after = index < 12 ? [] : [...new Set([names[below(index)], names[below(index)]])];
    return [name, { after, body: `needs ${after.join(' ')}` }];
  });
  const p = await fleet(Object.fromEntries(plan), { shared: true, files: { 'check.sh': CHECK } });
  const clones = [p.repo, p.b, await joinStore(p.repo, 'c')];
  const [start, away] = [p.tip(), join(p.folder, 'away')];
  const refuseIfAway = `#!/bin/sh\ntest ! -e '${away}' && exec git "$@"\n`;
  writeFileSync(join(p.folder, 'link'), refuseIfAway, { mode: 0o755 });
  p.remote.git('config', 'core.logAllRefUpdates', 'always');
  for (const clone of clones) {
    p.agent('bot', AGENT, clone);
    for (const side of ['upload', 'receive'])
      clone.git('config', `remote.origin.${side}pack`, `'${p.folder}/link' ${side}-pack`);
  }

  const blows = { agents: 0, dispatchers: 0, outages: 0 };
  const complaints = [];
  const dispatchers = [];
  const isFinished = () => p.files().length === 2 * TASKS;
  const keepRunning = async (clone, index) => {
    while (!isFinished() && complaints.length === 0) {
      dispatchers[index] = clone.run('run', '--agent', 'bot:4', '--attempts', '50', '--ttl', '45s');
      const { status, stdout, stderr } = await dispatchers[index];
      if (![null, 0, 7].includes(status)) complaints.push(`exit ${status}\n${stdout.slice(-3000)}\n${stderr}`);
      await sleep(500);
    }
  };
  const strike = async () => {
    const kind = below(8);
    if (kind === 0) blows.dispatchers += dispatchers[below(3)].child.kill('SIGKILL');
    else if (kind === 1) {
      blows.outages++;
      writeFileSync(away, '');
      await sleep(500 + below(2500));
      rmSync(away);
    } else {
      const [alive] = readdirSync(p.folder).filter((name) => name.endsWith('.alive'));
      if (!alive) return;
      rmSync(join(p.folder, alive), { force: true });
      blows.agents += (await p.repo.exec('kill', ['-9', String(Number.parseInt(alive, 10))])).status === 0;
    }
  };
  const running = Promise.all(clones.map(keepRunning));
  while (await Promise.race([running.then(() => false), sleep(1500, true)])) await strike();
  console.log(`${TASKS} tasks, ${p.runs().length} runs of agents; killed or cut:`, blows);
  expect(complaints).toEqual([]);

  expect(p.since(start).toSorted()).toEqual(names.map((name) => `Do ${name}`).sort());
  const judge = p.repo.box.clone(p.remote.path, 'judge', 'machine-judge');
  for (const tip of p.remote.git('reflog', '--format=%H', 'main').split('\n')) {
    judge.git('checkout', '-q', tip);
    expect((await judge.exec('sh', ['check.sh'])).status, tip).toBe(0);
  }
  // Work is saved once the ledger names it, and every run that starts from saved work must pass it on to the target.
  await handoff.sync(p.person);
  for (const name of names) {
    const landed = p.remote.git('show', `main:${name}.diary`).split('\n');
    const { entries } = await handoff.log(p.person, { task: name, limit: 0 });
    expect(entries.filter(({ type }) => type === 'done')).toHaveLength(1);
    const saved = JSON.stringify(entries).match(/(?<="(carry|saved)":\{"commit":")\w+/g);
    const known = saved.filter((commit) => p.remote.git('rev-list', '--ignore-missing', '--no-walk', commit));
    expect(known).not.toEqual([]);
    for (const commit of saved) {
      const holder = [p.remote, ...clones].find((clone) =>
        clone.git('rev-list', '--ignore-missing', '--no-walk', commit),
      );
      if (holder?.git('ls-tree', commit, `${name}.diary`))
        expect(landed).toEqual(expect.arrayContaining(holder.git('show', `${commit}:${name}.diary`).split('\n')));
    }
  }
  expect(await handoff.verify(p.person)).toMatchObject({ valid: true });
});
