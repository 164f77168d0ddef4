import { renameSync, rmSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { LIMITS } from '../../lib/limits.js';
import { holding, TOKEN } from '../support/privacy.js';
import { store } from '../support/sandbox.js';

const carry = (context) => handoff.yieldTask(context, { task: 'task', carry: true });

test('a refused carry names the file and leaves no object, and a large file that was only moved is carried', async () => {
  const repo = await store();
  const context = await holding(repo);
  const refusal = async (code) => {
    const objects = repo.git('count-objects', '-v');
    const error = await repo.rejects(code, () => carry(context));
    expect(repo.git('count-objects', '-v')).toBe(objects);
    return error.message;
  };
  const leak = repo.write('leak', TOKEN);
  expect(await refusal('likely-secret')).toContain("'leak'");
  rmSync(leak);

  const dataset = repo.write('dataset.bin', '');
  truncateSync(dataset, LIMITS.report + 1);
  expect(await refusal('too-large')).toContain("'dataset.bin' (64 MiB)");
  repo.git('add', 'dataset.bin');
  expect(await refusal('too-large')).toContain("'dataset.bin' (64 MiB)");

  repo.git('commit', '-qm', 'Add the data');
  renameSync(dataset, `${dataset}.moved`);
  expect((await carry(context)).carried.paths).toEqual(['dataset.bin', 'dataset.bin.moved']);
});
