// What `run` makes of the state that an agent leaves. test/faults/night.test.ts plays many more such states.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { fleet, WRITES_A_FILE } from '../support/agents.js';

test('an agent is told of all that would not land, and its litter is left out by name', async () => {
  const p = await fleet({ one: {} }, { files: { '.gitignore': 'build/\n' } });
  p.agent(
    'bot',
    `if test $N = 1; then
      git checkout -q --detach; touch picked; git add .; git commit -qm Picked; git checkout -q -
      touch stashed; git stash -qu
      mkdir -p src/build build node_modules/a; touch src/build/plan.js build/out.js node_modules/a/index.js debug.log
      ln -s /elsewhere link; git add .; git commit -qm Work
    else
      git merge -q --no-edit $(git branch --list 'handoff-left/*'); git stash pop -q; git add -f src/build; rm link
    fi`,
  );
  const { landed, logs } = await p.run();
  expect([landed, p.files()]).toEqual([['one'], ['.gitignore', 'picked', 'src/build/plan.js', 'stashed']]);
  expect(p.prompt('one', 2)).toMatch(/behind on handoff-left.*in the stash.*files: link.*land: src\/build\/plan\.js\n/);
  expect(p.prompt('one', 2)).toContain('Left out as litter: debug.log, node_modules');
  const kept = readdirSync(join(logs, 'one')).find((name) => name.startsWith('left-out'));
  expect(existsSync(join(logs, 'one', kept, 'debug.log'))).toBe(true);
});

test("the hooks judge the whole change, and no other hook runs in the run's worktree", async () => {
  const p = await fleet({ one: { title: 'Add the cart' } }, { files: { '.gitignore': '.hooks/\n' } });
  const hooks = {
    'pre-commit': `git diff --cached | grep FORBIDDEN && exit 1
      grep -q untidy cart || exit 0; echo tidy > cart; exit 1`,
    'commit-msg': `head -1 "$1" | grep -q '^[a-z]*: ' && echo 'Change-Id: 1' >> "$1"`,
    'post-commit': `echo "$GIT_EDITOR" >> '${p.folder}/post-commit'`,
  };
  for (const [name, script] of Object.entries(hooks)) p.repo.write(`.hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  p.repo.git('config', 'core.hooksPath', '.hooks');
  p.agent(
    'bot',
    'if test $N = 1; then echo FORBIDDEN > cart; git add .; git commit -qnm Cart; else echo untidy > cart; fi',
  );
  expect([(await p.run()).landed, p.repo.read('cart'), p.read('post-commit')]).toEqual([['one'], 'tidy\n', '']);
  expect(p.prompt('one', 2)).toMatch(/pre-commit hook refuses the work.*\+FORBIDDEN/s);
  expect(p.repo.git('log', '-1', '--format=%B')).toMatch(/^chore: add the cart\n.*Handoff-Task: one.*Change-Id: 1$/s);
});

test("an agent's own submit meets the same checks, and a question in it goes to a person", async () => {
  const p = await fleet({ one: {} }, { settings: ['require = true'] });
  p.repo.write('.git/hooks/pre-commit', '#!/bin/sh\n! git diff --cached | grep FORBIDDEN\n', 0o755);
  p.agent('bot', `${WRITES_A_FILE}; pwd > "$S/path"; pause go`);
  const running = p.run();
  await p.paused('one');
  const there = Object.assign(p.repo.at('.'), { path: p.read('path').trim() });
  const agent = await there.connect('bot');
  const submitWith = async (path, text) => {
    there.write(path, text);
    there.git('add', '-A');
    there.git('commit', '-qnm', 'Work');
    await handoff.captureRequired(agent, { task: 'one' });
    return () => handoff.submit(agent, { task: 'one' }).finally(() => there.git('reset', '-q', '--keep', 'main'));
  };
  const codeOf = async (path, text) => (await submitWith(path, text))().catch(({ code }) => code);
  try {
    expect(await codeOf('debug.log', '')).toBe('foreign-changes');
    expect(await codeOf('cart', 'FORBIDDEN\n')).toBe('hook-refused');
    const question = `Which one?\n${'- An option\n'.repeat(300)}- The last`;
    const asked = await handoff.submit(agent, { task: 'one', result: `Question: ${question}` }).catch((error) => error);
    expect(asked).toMatchObject({ task: { state: 'blocked' } });
    expect((await p.task('one')).block).toMatchObject({ human: true, reason: question });
  } finally {
    p.open('go');
  }
  expect([(await running).needsHuman, p.files()]).toEqual([['one'], []]);
});
