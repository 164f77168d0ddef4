import { cpSync, readFileSync, renameSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { cloneId, settleCloneId } from '../../lib/ledger/clone-id.js';
import { sha256 } from '../../lib/signing/canonical.js';
import { sandbox } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';

const copy = (from, to) => cpSync(from, to, { recursive: true, preserveTimestamps: true });

test("a copy cannot act under its original's claim, and the original keeps it wherever it moves", async () => {
  const { repo } = await claimedTask();
  const [twin, renamed, elsewhere] = ['twin', 'renamed', 'elsewhere'].map((name) => repo.box.folder(name));
  copy(repo.path, twin.path);
  const inTwin = await twin.connect('claude');
  expect((await handoff.status(inTwin)).held).toEqual([]);
  await twin.rejects('not-holder', () => handoff.done(inTwin, { task: 'login' }));

  renameSync(repo.path, renamed.path);
  await handoff.renew(await renamed.connect('claude'));
  // This is how a folder moves to another disk.
  copy(renamed.path, elsewhere.path);
  rmSync(renamed.path, { recursive: true });
  expect((await handoff.done(await elsewhere.connect('claude'))).task.state).toBe('done');
});

function settled() {
  const { path } = sandbox();
  const folder = join(path, 'original');
  settleCloneId(folder, () => true);
  return { path, folder, id: cloneId(folder) };
}

test('copies of a clone that is gone, and had no work in hand, all differ', () => {
  const { path, folder, id } = settled();
  const copies = ['one', 'two'].map((name) => join(path, name));
  for (const each of copies) copy(folder, each);
  rmSync(folder, { recursive: true });
  for (const each of copies) settleCloneId(each, () => false);
  expect(new Set([id, ...copies.map(cloneId)]).size).toBe(3);
});

test("a copy that is unpacked at the original's path is another clone, and knows its id before it writes", () => {
  const { path, folder, id } = settled();
  renameSync(folder, join(path, 'cached'));
  copy(join(path, 'cached'), folder);
  const foreseen = cloneId(folder);
  settleCloneId(folder, () => true);
  expect(foreseen).not.toBe(id);
  // Earlier versions read this file alone.
  expect([cloneId(folder), readFileSync(join(folder, 'clone-id'), 'utf8')]).toEqual([foreseen, foreseen]);
});

test('the same files on another machine are a copy, but not after a restart or in a container', ({ skip }) => {
  const { folder, id } = settled();
  const file = join(folder, 'clone-place');
  const recorded = JSON.parse(readFileSync(file, 'utf8').slice(64));
  skip(!recorded.machine || !recorded.boot || statfsSync(folder).type !== 0xef53);
  const idAfter = (was) => {
    const text = JSON.stringify({ ...recorded, ...was });
    writeFileSync(file, `${sha256(text)}${text}`);
    return cloneId(folder);
  };
  expect([idAfter({ boot: 'earlier' }), idAfter({ machine: 'image', host: 'box', path: '/src' })]).toEqual([id, id]);
  expect(idAfter({ boot: 'other', machine: 'other' })).not.toBe(id);
});
