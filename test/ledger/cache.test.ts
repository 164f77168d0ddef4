import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { Cache } from '../../lib/ledger/cache/cache.js';
import { formatRows, Segment } from '../../lib/ledger/cache/segment.js';
import { readLedger, replayLedger } from '../../lib/ledger/read.js';
import { replay } from '../../lib/ledger/replay.js';
import { Board } from '../../lib/model/board.js';
import { NO_RECORDS } from '../../lib/model/records.js';
import { sandbox, store } from '../support/sandbox.js';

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
      writeFileSync(join(path, `${++count}`), [...formatRows(sorted(expected))].join(''));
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

test.each([
  ['a head that is torn', /^[0-9a-f]{40}$/, (path) => truncateSync(path, 100)],
  [
    'a head with a changed byte',
    /^[0-9a-f]{40}$/,
    (path) => writeFileSync(path, readFileSync(path, 'utf8').replace('"valid"', '"vAlid"')),
  ],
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

test('a garbled row is named, and doctor mends it', async () => {
  const { repo, context, files } = await storeWithSegments();
  for (const path of files(/segment$/)) writeFileSync(path, readFileSync(path, 'utf8').replaceAll('{"uid"', '["uid"'));
  await repo.rejects('cache-damaged', () => handoff.show(context, { task: 'one' }));
  await handoff.doctor(context, { fix: true });
  expect((await handoff.show(context, { task: 'one' })).task.title).toBe('one');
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
