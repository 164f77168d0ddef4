import type { Board } from '../../model/board.js';
import type { TaskSummary } from '../../model/state.js';
import {
  COLUMNS,
  type Column,
  type ColumnName,
  columnsOf,
  countsLine,
  heldUpLine,
  type Overview,
} from '../overview.js';
import { oneLine, plural } from '../text.js';
import { type Block, type Blocks, type Inline, joined, type Links, linked, part, tableOf, utc } from './document.js';
import { stageWords } from './task-page.js';

const LISTED_KEYS = 20;
const CELL_LENGTH = 120;

const DETAILS: Record<ColumnName, Record<string, (task: TaskSummary) => Inline>> = {
  claimed: {
    'Held by': ({ claim, stage }) => stageWords(stage) ?? claim?.holder.agent,
    Until: ({ claim }) => claim && utc(claim.expiresAt),
  },
  waiting: {
    Handoff: ({ handoff, stage }) => stageWords(stage) ?? [handoff?.from ?? 'unknown', ' → ', handoff?.to ?? 'anyone'],
    'Next action': ({ handoff }) => oneLine(handoff?.next ?? '', CELL_LENGTH),
  },
  blocked: {
    Why: ({ block }) => [
      block?.human && [{ strong: 'A person must decide:' }, ' '],
      oneLine(block?.reason ?? '', CELL_LENGTH),
    ],
  },
  ready: { Priority: ({ priority }) => `P${priority}` },
  finished: { Outcome: ({ state, stage }) => stageWords(stage) ?? state, When: ({ updatedAt }) => utc(updatedAt) },
};

export function boardBlocks(board: Board, overview: Overview, links: Links): Blocks {
  const { store } = board;
  const counts = countsLine(store);
  const heldUp = heldUpLine(store.counts.open - overview.ready.total);
  return [
    { heading: 'Task board', level: 1 },
    rejectionNotice(board),
    { paragraph: counts ? joined([`Tasks: ${counts}.`, heldUp, 'Times are in UTC.'], ' ') : 'No tasks yet.' },
    ...columnsOf(overview).flatMap(([name, column]) => part(COLUMNS[name], columnBlocks(name, column, links))),
  ];
}

function columnBlocks(name: ColumnName, { tasks, total }: Column, links: Links): Blocks {
  const details = DETAILS[name];
  const rows = tasks.map((task) => [...taskCells(task, links), ...Object.values(details).map((cell) => cell(task))]);
  return [
    tableOf(['Task', 'Title', ...Object.keys(details)], rows),
    total > tasks.length && { paragraph: `And ${total - tasks.length} more.` },
  ];
}

export function taskCells({ uid, name, title }: Pick<TaskSummary, 'uid' | 'name' | 'title'>, links: Links): Inline[] {
  return [linked({ code: name }, links.task(uid)), oneLine(title, CELL_LENGTH)];
}

/** The warning of commits that failed verification. It goes at the top of a board, where nobody can miss it. */
function rejectionNotice({ store: { rejected } }: Board): Block | undefined {
  const latest = rejected.at(-1);
  return (
    latest && {
      paragraph: [
        { strong: `${plural(rejected.length, 'commit')} failed verification` },
        ' and had no effect. The latest is ',
        { code: latest.commit },
        '.',
      ],
    }
  );
}

/** The section that lists the store's keys. */
export function trustBlocks(board: Board): Blocks {
  const keys = board.keys().sort((one, other) => Number(one.revoked) - Number(other.revoked));
  const rows = keys
    .slice(0, LISTED_KEYS)
    .map(({ name, fingerprint, admin, revoked }) => [
      name,
      { code: fingerprint },
      revoked ? 'revoked' : admin ? 'admin' : 'writer',
    ]);
  return part('Signatures', [
    tableOf(['Machine', 'Key', 'Role'], rows),
    keys.length > rows.length && { paragraph: `And ${keys.length - rows.length} more.` },
    {
      paragraph: [
        'A key stands for a machine, and the names of agents are labels. This page is only a view of signed statements: ',
        { code: 'git handoff verify' },
        ' checks them. The store is ',
        { code: board.store.id },
        '.',
      ],
    },
  ]);
}
