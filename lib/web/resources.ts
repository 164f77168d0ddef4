// What the live app may ask for. None of these changes anything.
import { cat } from '../actions/evidence/cat.js';
import { findTask } from '../actions/find-task.js';
import { invalid, refused, unavailable } from '../errors.js';
import { mergeBase } from '../git/merge.js';
import { readObjects } from '../git/objects.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { formatBytes } from '../limits.js';
import type { Board } from '../model/board.js';
import { summarize } from '../model/indexes.js';
import { requireTarget } from '../project/target.js';
import { morningReport } from '../reporting/morning-report.js';
import { shortId } from '../views/text.js';
import { patchAsText, withFolds } from './data/change.js';
import { imageUrlOf } from './data/image.js';
import { morningOf } from './data/morning.js';
import { reportOf } from './data/report.js';
import { reviewOf } from './data/review.js';
import { RowMaker } from './data/rows.js';
import { signaturesOf } from './data/signatures.js';
import { taskDetailOf } from './data/task.js';
import { wordsOf } from './data/words.js';
import type { LiveStore } from './live-store.js';
import { listGoals } from './queries/goals.js';
import { graphAround } from './queries/graph.js';
import { listTasks } from './queries/list.js';
import type { DataOf, IndexedTask, ParamsOf, Range, Resource } from './shapes.js';

const REPORT_BYTES = 256 * 1024;
const LONGEST_PATCH = 8 * 1024 * 1024;

/** The parameters come from an address, so any of them may be missing. */
type Reader<Name extends Resource> = (store: LiveStore, params: Partial<ParamsOf<Name>>) => Promise<DataOf<Name>>;

export const RESOURCES: { [Name in Resource]: Reader<Name> } = {
  async morning(store, { since }) {
    const { context } = store;
    const report = await morningReport(context, { since });
    const board = await boardOf(store);
    return morningOf(new RowMaker(board, context.now(), report.needsHuman), report);
  },
  async tasks(store, query) {
    const { rows, index } = await store.index();
    const listing = listTasks(index, query);
    const detailed = listing.rows.map((row) => rows.full(summarize(rows.board.requireTask(row.uid)), row.detail));
    return { ...listing, rows: detailed };
  },
  goals: async (store) => listGoals((await store.index()).index),
  async graph(store, { name = '', find }) {
    const { rows, index } = await store.index();
    const { uid } = findTask(rows.board, name);
    return graphAround(index, index.find(({ row }) => row.uid === uid) as IndexedTask, find);
  },
  async task(store, { name = '' }) {
    const rows = await store.rows();
    return taskDetailOf(rows, findTask(rows.board, name), store.context.now());
  },
  async report(store, { sha256 = '' }) {
    const report = await cat(store.context, { sha256 });
    return reportOf(await boardOf(store), report.sha256, report.content, REPORT_BYTES);
  },
  signatures: async (store) => signaturesOf(await boardOf(store)),
  review: (store, { name = '' }) => reviewOf(store.context, name, !store.takesTurnToFetch()),
  async change(store, params) {
    const range = await rangeOf(store, params);
    return { range, files: withFolds(await store.changedFiles(range)) };
  },
  async patch(store, { index, ...params }) {
    const range = await rangeOf(store, params);
    const file = (await store.changedFiles(range))[Number(index)];
    const patch = file?.isBinary ? await patchAsText(store.context.repository.git, range, file) : file?.patch;
    if (patch === undefined)
      throw invalid('invalid-field', 'the change has no such file', { data: { field: 'index' } });
    if (patch.length <= LONGEST_PATCH) return { patch };
    throw refused('too-large', `they come to more than ${formatBytes(LONGEST_PATCH)}`, {
      hint: `run 'git diff ${shortId(range.from)} ${shortId(range.to)}'`,
    });
  },
  image: async ({ context }, { blob }) => ({ url: await imageUrlOf(context.repository.git, objectId('blob', blob)) }),
  words: async ({ context }, { name = '', log }) => ({ text: await wordsOf(context, name, log) }),
};

async function boardOf({ context }: LiveStore): Promise<Board> {
  return (await readSnapshot(context, { quiet: true })).board;
}

async function rangeOf({ context: { repository } }: LiveStore, params: Partial<Range>): Promise<Range> {
  const to = objectId('to', params.to);
  if (!(await readObjects(repository.git, [to]))[0]) {
    throw unavailable('work-missing', `commit ${shortId(to)} is not in this clone`, {
      hint: 'unfinished work stays on the machine that made it, and is removed once its task has ended',
    });
  }
  if (params.from !== undefined) return { from: objectId('from', params.from), to };
  const { commit } = await requireTarget(repository);
  return { from: (await mergeBase(repository.git, to, [commit])) ?? commit, to };
}

/** Only a whole id is taken, so that git cannot read it as an option or a revision. */
function objectId(field: string, text = ''): string {
  if (/^[0-9a-f]{40}([0-9a-f]{24})?$/.test(text)) return text;
  throw invalid('invalid-field', `${field} must be the id of a git object`, { data: { field } });
}
