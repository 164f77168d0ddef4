import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CACHE_VERSION } from '../../lib/generated/version.js';
import * as handoff from '../../lib/index.js';
import { Cache } from '../../lib/ledger/cache/cache.js';
import { Segment } from '../../lib/ledger/cache/segment.js';
import { readLedger, replayLedger } from '../../lib/ledger/read.js';
import { replay } from '../../lib/ledger/replay.js';
import { Board } from '../../lib/model/board.js';
import { NO_RECORDS } from '../../lib/model/records.js';
import { checkCache } from '../../lib/upkeep/doctor-checks.js';
import { sandbox, store } from '../support/sandbox.js';
import { LEDGER, problemsAt, taskAt } from '../support/sharing.js';

const key = fc.stringMatching(/^[ab/]{1,6}$/);
// Some values are longer than a probe or a block, and none is ASCII.
const value = fc.oneof(fc.nat(40), fc.nat(20_000)).map((length) => 'é'.repeat(length + 1));
const sorted = (map, prefix = '') =>
  [...map].filter(([name]) => name.startsWith(prefix)).sort(([one], [other]) => (one < other ? -1 : 1));

test('a segment finds exactly the rows that were written', () => {
  const { path } = sandbox();
  let count = 0;
  const property = fc.property(
    fc.array(fc.tuple(key, value), { maxLength: 80, size: 'max' }),
    fc.array(key),
    (rows, others) => {
      const expected = new Map(rows);
      Segment.save(path, `${++count}`, sorted(expected), { durable: false });
      const segment = new Segment(path, `${count}`);
      for (const name of [...expected.keys(), ...others])
        expect(segment.get(name) === expected.get(name), name).toBe(true);
      for (const prefix of ['', ...others.slice(0, 3)])
        expect([...segment.scan(prefix)]).toEqual(sorted(expected, prefix));
    },
  );
  fc.assert(property, { numRuns: 40 });
});

test('a board reads the same after any series of saves, deletions and merges', () => {
  const box = sandbox();
  const change = fc.tuple(key, fc.option(value));
  const property = fc.property(
    fc.array(fc.array(change, { maxLength: 12 }), { maxLength: 25, size: 'max' }),
    (saves) => {
      const cache = new Cache({ commonDir: box.path });
      cache.clear();
      const expected = new Map();
      let board = new Board(NO_RECORDS);
      for (const [index, changes] of saves.entries()) {
        const draft = board.draft();
        for (const [name, text] of changes) {
          if (text === null) draft.remove(name);
          else draft.write(name, text);
          if (text === null) expected.delete(name);
          else expected.set(name, JSON.stringify(text));
        }
        const tip = String(index).padStart(40, '0');
        cache.save({ tip, valid: { commit: tip, tree: tip }, board: draft }, []);
        ({ board } = cache.load(tip));
        for (const [name] of changes) expect(board.records.get(name) === expected.get(name), name).toBe(true);
      }
      expect([...board.records.scan('')]).toEqual(sorted(expected));
    },
  );
  fc.assert(property, { numRuns: 15 });
});

async function storeWithSegments() {
  const repo = await store();
  const context = await repo.connect();
  for (const id of ['one', 'two', 'three']) await handoff.add(context, { id, title: id, body: `${id} `.repeat(9000) });
  const [version] = readdirSync(join(repo.path, '.git/handoff/cache'));
  const folder = join(repo.path, '.git/handoff/cache', version);
  const files = (pattern) =>
    readdirSync(folder)
      .filter((name) => pattern.test(name))
      .map((name) => join(folder, name));
  expect(files(/segment$/)).not.toEqual([]);
  return { repo, context, files };
}

function raiseGeneration(path) {
  const text = readFileSync(path, 'latin1');
  writeFileSync(path, text.replaceAll('"generation":0', '"generation":1'), 'latin1');
}

test.each([
  ['a head that is torn', /^[0-9a-f]{40}$/, (path) => truncateSync(path, 100)],
  [
    'a head with a changed byte',
    /^[0-9a-f]{40}$/,
    (path) => writeFileSync(path, readFileSync(path, 'utf8').replace('"valid"', '"vAlid"')),
  ],
  ['a segment with a changed byte', /segment$/, raiseGeneration],
  ['a segment that is cut short', /segment$/, (path) => truncateSync(path, 1000)],
  ['a segment that is gone', /segment$/, (path) => rmSync(path)],
])('%s is rebuilt unnoticed', async (_name, pattern, damage) => {
  const { repo, context, files } = await storeWithSegments();
  const before = await handoff.show(context, { task: 'two' });
  for (const path of files(pattern)) damage(path);
  expect(await handoff.show(context, { task: 'two' })).toEqual(before);
  const tip = repo.git('rev-parse', 'refs/handoff/ledger');
  const rows = async (reading) => [...(await reading).board.records.scan('')];
  expect(await rows(readLedger(context, tip))).toEqual(await rows(replayLedger(context, tip)));
});

test('verify and doctor tell of a changed byte, and a claim is still signed on the true board', async () => {
  const { context, files } = await storeWithSegments();
  for (const path of files(/segment$/)) raiseGeneration(path);
  expect((await handoff.verify(context)).valid).toBe(true);
  expect(context.warnings).toContainEqual(expect.stringContaining('is damaged, and is not used'));
  expect(await checkCache(context, false)).toMatchObject([{ status: 'warn' }]);
  expect((await handoff.claim(context, { task: 'one' })).task.claim.generation).toBe(1);
  expect((await handoff.verify(context)).problems).toEqual([]);
  await checkCache(context, true);
  expect(await checkCache(context, false)).toMatchObject([{ status: 'ok' }]);
});

test("one commit's head does not pass for another's", async () => {
  const { repo, context, files } = await storeWithSegments();
  const [[older], [newer]] = ['~1', ''].map((back) => files(RegExp(repo.git('rev-parse', `${LEDGER}${back}`))));
  copyFileSync(older, newer);
  expect((await handoff.list(context)).tasks).toHaveLength(3);
});

test('verify finds a wrong board behind good checksums, and doctor deletes it', async () => {
  const { repo, context } = await storeWithSegments();
  const ledger = await readLedger(context, repo.git('rev-parse', LEDGER));
  const board = ledger.board.draft();
  board.remove('name/two');
  new Cache(context.repository).save({ ...ledger, board }, []);
  expect(await problemsAt(context)).toEqual(['cache-wrong']);
  await checkCache(context, true);
  expect((await taskAt(context, 'two')).title).toBe('two');
});

test('a large segment is checked whole once it was touched, and page by page when it was not', () => {
  const box = sandbox();
  const cache = new Cache({ commonDir: box.path });
  const tip = '1'.repeat(40);
  const board = new Board(NO_RECORDS).draft();
  for (let index = 0; index < 600; index++) board.write(`row/${index}`, { generation: 0, text: 'x'.repeat(1000) });
  cache.save({ tip, valid: { commit: tip, tree: tip }, board }, []);
  const opened = cache.load(tip).board;
  const path = join(box.path, 'handoff/cache', CACHE_VERSION, opened.records.base.list[0].name);
  // File times are coarse.
  for (const { ctimeMs } = statSync(path); statSync(path).ctimeMs === ctimeMs; ) raiseGeneration(path);
  expect(cache.load(tip)).toBeUndefined();
  expect(() => opened.read('row/7')).toThrow(expect.objectContaining({ code: 'cache-damaged' }));
  expect(existsSync(path)).toBe(false);
});

test('a replay that moves its rows to disk after every batch gives the same board, and caches it whole', async () => {
  const repo = await store();
  const context = await repo.connect();
  for (let index = 0; index < 70; index++) {
    await handoff.add(context, { title: 'A task', id: `t${index}`, claim: true });
    await handoff.note(context, { task: 't0', text: 'Seen' });
    await handoff.done(context, { task: `t${index}` });
  }
  const oids = repo.git('rev-list', '--reverse', 'refs/handoff/ledger').split('\n');
  const rowsOf = ({ board }) => [...board.records.scan('')];
  const inMemory = rowsOf(await replay(context, undefined, oids));
  const spilled = await replay(context, undefined, oids, 0);
  expect(spilled.board.records.base.list.length).toBeGreaterThan(3);
  expect(rowsOf(spilled)).toEqual(inMemory);
  const cache = new Cache(context.repository);
  cache.clear();
  cache.save(spilled, []);
  expect(rowsOf(cache.load(spilled.tip))).toEqual(inMemory);
});

test('a segment keeps a tombstone only for a row that a lower one has', () => {
  const cache = new Cache({ commonDir: sandbox().path });
  const save = (board, digit) => {
    const tip = digit.repeat(40);
    cache.save({ tip, valid: { commit: tip, tree: tip }, board }, []);
    return cache.load(tip).board;
  };
  const first = new Board(NO_RECORDS).draft();
  first.write('queue/old', 'x'.repeat(500_000));
  const second = save(first, '1').draft();
  for (const name of ['queue/brief', 'task']) second.write(name, 'x'.repeat(50_000));
  for (const name of ['queue/brief', 'queue/old']) second.remove(name);
  expect([...save(second, '2').records.base.list[0].scan('queue/')]).toEqual([['queue/old', '']]);
});
