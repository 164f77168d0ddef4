import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Stage } from '../fixtures/demo/stage.js';
import { PROJECT, sandbox } from './support/sandbox.js';

test('the demo plays every scene, and leaves nothing behind', async () => {
  const box = sandbox();
  const scratch = box.folder('scratch');
  const demo = join(PROJECT, 'fixtures', 'demo');
  const { status, stdout, stderr } = await scratch
    .withEnv({ TMPDIR: scratch.path })
    .exec(process.execPath, [join(demo, 'demo.js')]);

  expect(status, stderr).toBe(0);
  expect(stdout.match(/^==== /gm)).toHaveLength(readdirSync(join(demo, 'scenes')).length);
  expect(stdout).toMatch(/^FAIL .*^second\$ git handoff resume .*^second\$ git handoff done /ms);
  expect(stdout).toMatch(/ada rests until .*returned, by .*attempt 1 again.*checkout: question.*checkout: landed/s);
  expect(stdout).toMatch(/^Landed on main\n {2}\w+ {2}price$/m);
  expect(stdout).toMatch(/To accept it: .*added for a gap.*4 of 4 tasks done, met.*node cart\.js\n0\.00/s);
  expect(readdirSync(scratch.path)).toEqual([]);
  expect(readdirSync(scratch.env.HOME)).toEqual(['.gitconfig']);
});

test('an unexpected exit status ends the demo', () => {
  const place = new Stage(sandbox().path).repository('repo', { 'README.md': '' });
  expect(() => place.quietly(['git', 'handoff', 'show', 'nothing'])).toThrow(/ended with 3, not 0/);
});
