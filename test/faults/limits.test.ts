import { afterAll, beforeAll, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { sandbox } from '../support/sandbox.js';
import { claimedTask } from '../support/scenes.js';
import { attempt, CASES, prepare } from './limit-cases.js';

const KiB = 1024;
const box = sandbox(afterAll);
let repo, place;

beforeAll(() => {
  repo = box.repo();
  place = { cwd: repo.path, env: repo.env };
  prepare(place);
});

test.each(CASES.map((each) => [each.name, each]))('past its limit: %s', (_name, each) => {
  const before = repo.refs();
  const { status, code, says } = each;
  expect(attempt(place, each)).toMatchObject({ status, code, message: expect.stringContaining(says) });
  expect(repo.refs()).toBe(before);
});

// No command line is long enough for a reason or a result to reach its limit.
test.each([
  ['a title', KiB, (context, title) => handoff.add(context, { title })],
  ['a note', 256 * KiB, (context, text) => handoff.note(context, { text })],
  ['a reason', 256 * KiB, (context, reason) => handoff.release(context, { reason })],
  ['a result', 256 * KiB, (context, result) => handoff.done(context, { result })],
  ['a next action', 4 * KiB, (context, next) => handoff.yieldTask(context, { next })],
])('%s may have %i bytes, and no more', async (_name, limit, write) => {
  const { repo, claude } = await claimedTask();
  const full = 'é'.repeat(limit / 2);
  await repo.rejects('too-large', () => write(claude, `${full}x`));
  expect((await write(claude, full)).receipt.replayed).toBe(false);
});

test('a handoff lists 1,000 changed paths, and counts the rest', async () => {
  const { repo, claude } = await claimedTask();
  for (let index = 0; index < 1003; index++) repo.write(`file-${index}`, '');
  await handoff.yieldTask(claude);
  expect((await handoff.inspect(claude, { task: 'login' })).handoff.changes).toMatchObject({
    paths: { length: 1000 },
    omitted: 3,
  });
});
