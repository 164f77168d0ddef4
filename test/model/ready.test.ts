import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BLANK_DEFINITION } from '../../lib/actions/tasks/definition.js';
import { Board } from '../../lib/model/board.js';
import { Delays } from '../../lib/model/delays.js';
import { unfinishedBefore } from '../../lib/model/graph.js';
import { saveTask } from '../../lib/model/indexes.js';
import { firstReady, readyTasks } from '../../lib/model/ready.js';
import { NO_RECORDS } from '../../lib/model/records.js';
import { add, edit } from '../../lib/model/rules/definition.js';
import { toDependencyTree } from '../../lib/views/dependency-tree.js';

const time = '2026-01-01T00:00:00.000Z';
const filter = { agent: 'tester', time };

function boardOf(size, definitionOf = () => ({})) {
  const board = new Board(NO_RECORDS).draft();
  board.write('store', { counts: { open: 0, blocked: 0, done: 0, abandoned: 0 } });
  for (let position = 0; position < size; position++) {
    const body = { name: `t${position}`, definition: { ...BLANK_DEFINITION, ...definitionOf(position) } };
    add(board, { id: `t${position}`, body, time, position });
  }
  return board;
}

test('the index agrees with the graph after any edits and changes of state', () => {
  const uid = fc.nat(5).map((index) => `t${index}`);
  const links = fc.record({
    after: fc.uniqueArray(uid, { maxLength: 2 }),
    parent: fc.option(uid, { freq: 2 }),
    priority: fc.nat(2),
  });
  const change = fc.tuple(uid, fc.oneof(links, fc.constantFrom('open', 'blocked', 'done', 'abandoned')));
  fc.assert(
    fc.property(fc.array(change, { minLength: 30, maxLength: 40 }), (changes) => {
      const board = boardOf(6);
      for (const [id, what] of changes) {
        const task = board.task(id);
        try {
          const body = { definition: { ...task.definition, ...what } };
          if (typeof what === 'string') task.state = what;
          else edit(task, { id, preconditions: { revision: id }, body }, board);
          saveTask(board, task);
        } catch (error) {
          if (error.code !== 'cycle') throw error;
        }
        const expected = [...board.queue('open')].filter(
          (open) => unfinishedBefore(board, board.task(open.uid)).length === 0 && !new Delays(board, time).on(open),
        );
        expect([...readyTasks(board, filter)]).toEqual(expected);
        expect(firstReady(board, filter, 2)).toEqual({ tasks: expected.slice(0, 2), total: expected.length });
      }
    }),
    { numRuns: 25, seed: 1 },
  );
});

test('the first ready task and the total take a few reads, however many tasks there are', () => {
  const { records } = boardOf(1000, (index) => (index >= 500 ? { priority: 0, after: [`t${index - 1}`] } : {}));
  let reads = 0;
  const board = new Board({
    get: (key) => ++reads && records.get(key),
    *scan(prefix) {
      for (const row of records.scan(prefix)) yield ++reads && row;
    },
  });
  const { tasks, total } = firstReady(board, filter, 1);
  expect([tasks[0].name, total]).toEqual(['t0', 500]);
  expect(reads).toBeLessThan(5);
});

test('a dependency tree that is too deep or too wide is cut, and says so', () => {
  const chain = boardOf(20, (index) => ({ after: index > 0 ? [`t${index - 1}`] : [] }));
  expect(toDependencyTree(chain, chain.task('t12'))).toMatchObject({ nodes: { length: 12 }, complete: true });
  expect(toDependencyTree(chain, chain.task('t19'))).toMatchObject({ nodes: { length: 12 }, complete: false });
  const epic = boardOf(102, (index) => ({ parent: index > 0 ? 't0' : null }));
  expect(toDependencyTree(epic, epic.task('t0'))).toMatchObject({ nodes: { length: 100 }, complete: false });
});
