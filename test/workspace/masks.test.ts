import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { claimedTask } from '../support/scenes.js';

const UNSHARE = ['--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

test.runIf(canMount)('names that a sandbox masks with /dev/null count as the index has them', async () => {
  const { repo, claude } = await claimedTask({ require: ['true'] });
  repo.write('.mcp.json', '{}');
  repo.commit();
  repo.write('work', 'real');
  repo.git('add', 'work');
  const content = repo.git('write-tree');
  repo.write('.zshrc', '');
  const script = `
    for name in .zshrc .mcp.json work; do mount --bind /dev/null $name; done
    git handoff scan --json >../scan.json
    git handoff yield --carry && git handoff resume --apply && git handoff capture -- true && git handoff done`;
  const sandboxed = repo.withEnv({ GIT_HANDOFF_AGENT: 'claude' });
  const { status, stderr } = await sandboxed.exec('unshare', [...UNSHARE, 'sh', '-ec', script]);
  expect({ status, stderr }).toEqual({
    status: 0,
    stderr: expect.not.stringMatching(/warning(?!: 'login' leaves uncommitted changes \(work\))/),
  });
  expect((await handoff.log(claude)).entries.at(-1)).toMatchObject({
    type: 'done',
    body: { fingerprint: { content } },
  });
  expect(JSON.parse(repo.read('../scan.json')).data.repositories[0].worktrees[0].dirty).toMatchObject([
    { label: 'work' },
  ]);
});
