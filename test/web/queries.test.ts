import { expect, test } from 'vitest';
import { listGoals } from '../../lib/web/queries/goals.js';
import { graphAround } from '../../lib/web/queries/graph.js';
import { listTasks } from '../../lib/web/queries/list.js';

function task(name, title, { group = 'ready', labels = [], ...rest } = {}) {
  const row = { uid: name, name, title, group, labels };
  return { row, state: 'open', isGoal: false, parent: null, after: [], agents: [], text: '', ...rest };
}

const INDEX = [
  task('notes', 'Write it up', { text: 'First line\nThe shop must open (a+b) soon\n', agents: ['ada'] }),
  task('shop', 'Open the shop', { isGoal: true, group: 'later' }),
  task('cart', 'Add the cart', { parent: 'shop', labels: ['web'], group: 'done', state: 'done' }),
  task('pay', 'Take payments', { parent: 'shop', after: ['cart', 'notes'] }),
  task('card', 'By card', { parent: 'pay', state: 'abandoned', group: 'abandoned' }),
];

test.each([
  [{ search: 'open SHOP' }, ['shop', 'notes']],
  [{ search: '"open shop"' }, []],
  [{ search: '"must  open"' }, ['notes']],
  [{ search: '(a+b)' }, ['notes']],
  [{ search: '.*' }, []],
  [{ search: 'web cart' }, ['cart']],
  [{ label: 'web' }, ['cart']],
  [{ agent: 'ada' }, ['notes']],
  [{ under: 'shop', group: 'ready' }, ['pay']],
  [{ under: 'nobody' }, []],
])('the list for %j is %j', (query, names) => {
  expect(listTasks(INDEX, query).rows.map(({ name }) => name)).toEqual(names);
});

test('a match outside the title is quoted, and a goal counts all that lies below it', () => {
  expect(listTasks(INDEX, { search: 'soon' }).rows[0].detail).toBe('The shop must open (a+b) soon');
  expect(listGoals(INDEX)).toMatchObject([{ name: 'shop', done: 1, total: 2 }]);
});

const MANY = Array.from({ length: 2130 }, (_, at) =>
  task(`t${at}`, `Step ${at}th`, { parent: 'shop', after: at > 0 ? [`t${at - 1}`] : [] }),
);

test.each([
  ['2', 100, 100],
  ['999', 2100, 30],
  ['nonsense', 0, 100],
])('page %s starts at row %i and has %i', (page, offset, length) => {
  expect(listTasks(MANY, { page })).toMatchObject({ offset, total: 2130, rows: { length } });
});

test("a part's graph is its goal's, with what that waits for outside", () => {
  const { subject, nodes, edges } = graphAround(INDEX, INDEX[2]);
  expect(subject.name).toBe('shop');
  expect(nodes.map(({ row, isFound, isOutside }) => [row.name, isFound, isOutside])).toEqual([
    ['cart', true, false],
    ['pay', false, false],
    ['card', false, false],
    ['notes', false, true],
  ]);
  expect(edges.map(({ from, to }) => `${from} ${to}`)).toEqual(['cart pay', 'notes pay', 'card pay']);
});

test('a graph too large to draw holds the task that was looked for, with its neighbours', () => {
  const { nodes, total } = graphAround([INDEX[1], ...MANY], INDEX[1], 'step 2000th');
  expect([total, nodes.length]).toEqual([2130, 80]);
  expect(nodes.slice(0, 3).map(({ row }) => row.name)).toEqual(['t2000', 't1999', 't2001']);
});
