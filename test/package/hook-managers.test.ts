// The real husky and lefthook, from the npm registry, set up by following our own advice.
import { renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { Place, sandbox } from '../support/sandbox.js';
import { expectSame, HAS_CONFIG_HOOKS, hookCheck, LEDGER } from '../support/sharing.js';

const USERS_SCRIPT = 'cat >../input\ntest ! -f ../veto\n';
const tools = sandbox(afterAll).folder('tools');

beforeAll(async () => {
  const args = ['install', '--prefix', '.', '--ignore-scripts', '--no-audit', '--no-fund', 'husky@9', 'lefthook@2'];
  const { status, stderr } = await tools.exec('npm', args, { env: process.env });
  expect(status, stderr).toBe(0);
});

async function install(repo, program, ...args) {
  expect(await repo.exec(program, args)).toMatchObject({ status: 0 });
}

const MANAGERS = {
  husky: {
    async setUp(repo) {
      repo.write('.husky/pre-push', USERS_SCRIPT);
      await install(repo, 'husky');
    },
    follow: (repo, [, line]) => repo.write('.husky/pre-push', `${line}\n${USERS_SCRIPT}`),
  },
  lefthook: {
    async setUp(repo) {
      repo.write('.lefthook/pre-push/mine.sh', USERS_SCRIPT);
      repo.write('lefthook.yml', 'pre-push: {scripts: {mine.sh: {runner: sh, use_stdin: true}}}\n');
      await install(repo, 'lefthook', 'install');
    },
    async follow(repo, [, line, , ...section]) {
      repo.write('.lefthook/pre-push/git-handoff.sh', `${line}\n`);
      repo.write('lefthook.yml', section.join('\n'));
      await install(repo, 'lefthook', 'install');
    },
  },
};

test.each(Object.keys(MANAGERS).flatMap((name) => ['before', 'after'].map((when) => [name, when])))(
  'beside %s, installed %s us, each hook gets its input and its veto, also after the repository moves',
  async (name, when) => {
    const box = sandbox();
    const remote = box.bare();
    const plain = box.repo();
    const repo = plain.withEnv({ PATH: [join(tools.path, 'node_modules/.bin'), plain.env.PATH].join(delimiter) });
    repo.git('remote', 'add', 'origin', remote.path);
    repo.git('push', '-q', '-u', 'origin', 'main');
    if (when === 'before') await MANAGERS[name].setUp(repo);
    const context = await repo.connect();
    await handoff.init(context, { remote: 'origin' });
    if (when === 'after') await MANAGERS[name].setUp(repo);
    if (!HAS_CONFIG_HOOKS) await MANAGERS[name].follow(repo, (await hookCheck(repo)).remedy.split('\n'));
    expect((await hookCheck(repo)).status).toBe('ok');
    await handoff.add(context, { title: 'Unpushed' });

    renameSync(repo.path, join(box.path, 'moved here'));
    const moved = new Place(box, join(box.path, 'moved here'), repo.env);
    const push = (...args) => moved.exec('git', ['push', '-q', ...args]);
    const [before, after] = [moved.git('rev-parse', 'HEAD'), moved.commit()];
    const veto = moved.write('../veto', '');
    expect((await push()).status).toBe(1);
    expect(moved.read('../input')).toBe(`refs/heads/main ${after} refs/heads/main ${before}\n`);
    rmSync(veto);
    expect((await push()).status).toBe(0);
    expect((await push('origin', `:${LEDGER}`)).status).toBe(1);
    for (const ref of ['main', LEDGER]) expectSame(ref, remote, moved);
  },
);
