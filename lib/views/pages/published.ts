// The pages of a published branch. They are at the same paths as in the ledger, and are rendered afresh from what was verified.
import type { Board } from '../../model/board.js';
import type { TaskSummary } from '../../model/state.js';
import { BOARD_PAGE, linksFrom, taskPagePath } from '../ledger-pages.js';
import { everyTask, overviewOf } from '../overview.js';
import { GRAPH_LEGEND, graphOf, toMermaid } from '../task-graph.js';
import { boardBlocks, taskCells, trustBlocks } from './board-page.js';
import { type Blocks, joined, linked, part, tableOf } from './document.js';
import { toMarkdown } from './markdown.js';
import { type PageBounds, taskBlocks } from './task-page.js';

export const REPORTS_FOLDER = 'reports/';

const BOARD_ROWS = 50;
const INDEX_ROWS = 500;
// Hosts stop rendering a page at about half a megabyte, and a diagram much sooner.
const TIMELINE_ROWS = 500;
const BOUNDS: PageBounds = { text: 16_000, handoffs: 20, links: 500 };
const GRAPH_EDGES = 40;

/** A report's path ends in .txt, so that no host renders it as a page. */
export function publishedReportPath(sha256: string): string {
  return `${REPORTS_FOLDER}${sha256.slice(0, 2)}/${sha256}.txt`;
}

export function* publishedPages(board: Board, hasReport: (sha256: string) => boolean): Iterable<[string, string]> {
  const tasks = [...everyTask(board)];
  const indexes = Array.from({ length: Math.ceil(tasks.length / INDEX_ROWS) }, (_, page) => ({
    path: `index/${page + 1}.md`,
    tasks: tasks.slice(page * INDEX_ROWS, (page + 1) * INDEX_ROWS),
    label: `${page * INDEX_ROWS + 1} to ${Math.min(tasks.length, (page + 1) * INDEX_ROWS)}`,
  }));
  // A checkout must not change a report's line endings, or it would no longer match its digest.
  yield ['.gitattributes', '* -text\n'];
  yield [
    BOARD_PAGE,
    toMarkdown([
      ...boardBlocks(board, overviewOf(board, BOARD_ROWS), linksFrom(BOARD_PAGE)),
      ...part('All tasks', [
        tasks.length > 0 && { paragraph: joined(indexes.map(({ path, label }) => linked(`Tasks ${label}`, path))) },
      ]),
      ...part('Dependencies', graphBlocks(board, tasks)),
      ...trustBlocks(board),
    ]),
  ];
  for (const index of indexes) {
    const links = linksFrom(index.path);
    const rows = index.tasks.map((task) => [...taskCells(task, links), task.state]);
    const heading: Blocks = [
      { paragraph: linked('← Board', links.board) },
      { heading: `Tasks ${index.label}`, level: 1 },
    ];
    yield [index.path, toMarkdown([...heading, tableOf(['Task', 'Title', 'State'], rows)])];
  }
  for (const { uid } of tasks) {
    const links = linksFrom(taskPagePath(uid));
    const report = (sha256: string): string | undefined =>
      hasReport(sha256) ? links.to(publishedReportPath(sha256)) : undefined;
    const history = board.recentHistory(uid, TIMELINE_ROWS);
    yield [taskPagePath(uid), toMarkdown(taskBlocks(board, uid, history, { ...links, report }, BOUNDS))];
  }
}

function graphBlocks(board: Board, tasks: TaskSummary[]): Blocks {
  const graph = graphOf(board, tasks, GRAPH_EDGES);
  if (graph.edges.length === 0) return [];
  return [
    { verbatim: toMermaid(graph), language: 'mermaid' },
    {
      paragraph: [GRAPH_LEGEND, graph.cut && ` Only ${GRAPH_EDGES} links are drawn, those of unfinished tasks first.`],
    },
  ];
}
