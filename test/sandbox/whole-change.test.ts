// The states that an agent leaves get the same verdicts in the sandbox as in test/dispatcher/whole-change.test.ts.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fleet, WRITES_A_FILE } from '../support/agents.js';

async function confinedFleet(options) {
  const p = await fleet({ one: {} }, options);
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', p.folder);
  return p;
}

test('what an agent leaves in a branch, a stash or a rebase goes back to it, and it finds each again', async () => {
  const p = await confinedFleet();
  p.agent(
    'bot',
    `set -e
    case $N in
    1) git checkout -q --detach; touch picked; git add .; git commit -qm Picked; git checkout -q -
       git checkout -qb side; touch side; git add .; git commit -qm Side; git checkout -q -
       touch stashed; git stash -qu; ${WRITES_A_FILE}; git add .; git commit -qm Work;;
    2) git merge -q --no-edit $(git branch --list 'handoff-left/*') side; git stash pop -q; git add .; git commit -qm Stashed
       echo ours > both; git add .; git commit -qm Ours; git checkout -qb base main
       echo theirs > both; git add .; git commit -qm Theirs; git checkout -q -; git rebase -q base || true;;
    3) echo both > both;;
    esac`,
  );
  const { landed } = await p.run({ attempts: 3 });
  expect([landed, p.files()], p.events.join('\n')).toEqual([['one'], ['both', 'one', 'picked', 'side', 'stashed']]);
  expect(p.prompt('one', 2)).toMatch(/behind on handoff-left\S+ side.*in the stash/s);
  expect(p.prompt('one', 3)).toMatch(/rebase/);
  expect(p.repo.git('for-each-ref', 'refs/heads/side', 'refs/heads/base', 'refs/stash')).toBe('');
});

test("the run's merge shows inside, an undoing is put right, and a move of the target stays inside", async () => {
  const p = await confinedFleet();
  p.agent(
    'bot',
    `if test $N = 1; then ${WRITES_A_FILE}; git add .; git commit -qm Mine; git update-ref refs/heads/main HEAD; pause go; exit 1; fi
     git log -1 --format=%s main > "$S/main"; git status --short > "$S/status"; cp news "$S/news"; git reset -q --soft main`,
  );
  const running = p.run();
  await p.paused('one');
  const moved = p.commitToMain({ news: 'news\n' });
  p.open('go');
  expect([(await running).landed, p.files()], p.events.join('\n')).toEqual([['one'], ['news', 'one']]);
  expect([p.read('main').trim(), p.read('status'), p.read('news')]).toEqual([
    p.repo.git('log', '-1', '--format=%s', moved),
    '',
    'news\n',
  ]);
});

test('submodules, Git LFS and the commit hooks work with the shared git folder hidden', async () => {
  const p = await confinedFleet();
  const library = p.repo.box.clone(p.repo.path, 'library');
  p.repo.git('config', '--global', 'protocol.file.allow', 'always');
  p.repo.git('submodule', '--quiet', 'add', library.path, 'inner');
  p.repo.git('lfs', 'install', '--skip-repo');
  p.commitToMain({ '.gitattributes': '*.bin filter=lfs -text\n', 'old.bin': 'old\n' });
  p.repo.write('.git/hooks/pre-commit', '#!/bin/sh\n! git diff --cached | grep FORBIDDEN\n', 0o755);
  p.agent(
    'bot',
    `set -e; rm old.bin; git checkout -q old.bin; git -C inner log -1 --format=%h; git submodule update --init
     echo FORBIDDEN > bad; git add bad; if git commit -qm Bad; then exit 1; fi; git rm -qf bad
     cat old.bin old.bin > new.bin; git add .; git commit -qm Large
     cat '${p.repo.path}/.git/config' > "$S/config" || true`,
  );
  expect((await p.run({ attempts: 1 })).landed, p.events.join('\n')).toEqual(['one']);
  expect([p.repo.read('new.bin'), p.read('config')]).toEqual(['old\nold\n', '']);
  expect(readdirSync(join(p.repo.path, '.git/lfs/objects'))).toHaveLength(2);
});
