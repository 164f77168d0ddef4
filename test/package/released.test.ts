// Each released program shares a store with this one, and whatever it offered still works.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet } from '../support/agents.js';
import { buildRelease, RELEASES } from '../support/released.js';
import { PROJECT, sandbox } from '../support/sandbox.js';

function releasedProgram(commit) {
  const program = join(buildRelease(commit), 'bin/git-handoff');
  return async (place, ...args) => {
    const { stdout, stderr } = await place.exec(process.execPath, [program, '--json', ...args]);
    const reply = JSON.parse(stdout);
    expect(reply.ok, stdout + stderr).toBe(true);
    return reply.data;
  };
}

test.each(RELEASES)('the release %s verifies a store with landings, and works beside this one', async (commit) => {
  const old = releasedProgram(commit);
  const p = await fleet({ ran: {}, later: { deferUntil: '2099-01-01' } }, { shared: true });
  p.agent('bot', 'test $N = 1 && touch red || { rm red; touch ran; }');
  await p.run();
  await p.submitted('reviewed', { one: '' });
  await handoff.reject(p.person, { task: 'reviewed', text: 'Add the second' });
  await p.resubmit('reviewed', { two: '' });
  await handoff.approve(p.person, { task: 'reviewed' });
  await p.submitted('withdrawn', { three: '' });

  await old(p.b, 'sync');
  expect((await old(p.b, 'show', 'reviewed')).task.notes[0].text).toContain('Add the second');
  await old(p.b, 'close', 'withdrawn');
  await old(p.b, 'add', 'By the old one', '--id', 'old', '--claim');
  await old(p.b, 'capture', 'old', '--', 'true');
  await old(p.b, 'done', 'old');
  expect((await p.land()).landed).toMatchObject([{ task: 'reviewed' }]);

  await old(p.b, 'sync');
  const states = ({ tasks }) => tasks.map(({ id, state }) => `${id} ${state}`).sort();
  expect(states(await old(p.b, 'list', '--all'))).toEqual(states(await handoff.list(p.person, { all: true })));
  // The two also take turns in one clone, with one cache folder.
  for (const clone of [p.b, p.repo]) {
    expect(await old(clone, 'verify')).toMatchObject({ valid: true });
    expect(await clone.ok('verify')).toMatchObject({ valid: true });
  }
});

test.each(RELEASES)('a store that the release %s made opens whole, and its work goes on', async (commit) => {
  const old = releasedProgram(commit);
  const repo = sandbox().repo();
  const hasQueue = commit !== RELEASES[0];
  repo.write('plan.md', '# Shop\n\nUse euros.\n\n- [x] Open the shop\n- [ ] Add a cart\n- [ ] Add a checkout\n');
  repo.commit();
  await old(repo, 'init');
  await old(repo, 'add', 'Handed over', '--id', 'handed', '--require', 'true', '--claim', '--as', 'claude');
  await old(repo, 'capture', 'handed', '--as', 'claude', '--', 'echo', 'what it saw');
  await old(repo, 'note', 'handed', 'A remark');
  await old(repo, 'yield', 'handed', '--as', 'claude', '--to', 'codex', '--next', 'Finish it');
  await old(repo, 'add', 'With no name', '--after', 'handed');
  if (hasQueue) {
    repo.git('config', 'handoff.runner.bot.command', 'sh -c "touch $GIT_HANDOFF_TASK"');
    await old(repo, 'import', '--from', 'markdown', 'plan.md');
    for (const name of ['landed', 'queued']) await old(repo, 'add', name, '--id', name, '--require', 'true');
    await old(repo, 'run', 'landed', '--agent', 'bot');
    repo.git('switch', '-qc', 'queued');
    repo.write('queued', '');
    repo.commit();
    for (const step of [['claim'], ['capture', '--required'], ['submit']]) await old(repo, ...step, 'queued');
    repo.git('switch', '-q', 'main');
  }

  const { tasks } = await old(repo, 'list', '--all');
  for (const { id } of tasks)
    expect((await repo.ok('show', id)).task).toMatchObject((await old(repo, 'show', id)).task);
  const [{ sha256 }] = (await repo.ok('show', 'handed')).task.evidence;
  expect((await repo.run('cat', sha256)).stdout).toBe('what it saw\n');
  if (hasQueue) {
    expect((await repo.ok('import', '--from', 'markdown', 'plan.md')).imported).toBe(0);
    expect((await repo.ok('land')).landed).toMatchObject([{ task: 'queued' }]);
  }
  expect((await repo.ok('list', '--all')).tasks).toHaveLength(tasks.length);
  expect(await repo.ok('verify')).toMatchObject({ valid: true });
});

test.each(RELEASES)('every function, command and flag of the release %s is still there', async (commit) => {
  const exported = async (folder) =>
    Object.keys(await import(/* @vite-ignore */ pathToFileURL(join(folder, 'dist/index.js')).href));
  expect(await exported(PROJECT)).toEqual(expect.arrayContaining(await exported(buildRelease(commit))));
  const { repo } = await fleet({});
  const offered = async (folder) => {
    const { stdout } = await repo.exec(process.execPath, [join(folder, 'bin/git-handoff'), 'reference']);
    return stdout
      .split(/^### /m)
      .slice(1)
      .flatMap((part) => [...part.matchAll(/^\| `(--[\w-]+)/gm)].map(([, flag]) => `${part.split('\n')[0]} ${flag}`));
  };
  const released = await offered(buildRelease(commit));
  expect(released.length).toBeGreaterThan(100);
  expect(await offered(PROJECT)).toEqual(expect.arrayContaining(released));
});

test('without the history, CI cannot build a release and says so, while a developer tests none', async () => {
  const shallow = sandbox().repo();
  const file = shallow.write('test/support/released.mjs', readFileSync(join(PROJECT, 'test/support/released.js')));
  const script = `const { RELEASES, buildRelease } = await import('${pathToFileURL(file)}'); RELEASES.forEach(buildRelease);`;
  const buildAll = (place) => place.exec(process.execPath, ['--input-type=module', '--eval', script]);
  expect(await buildAll(shallow)).toMatchObject({ status: 0 });
  expect(await buildAll(shallow.withEnv({ CI: 'true' }))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("cannot build the release 469bbf4: fetch the project's whole history"),
  });
});
