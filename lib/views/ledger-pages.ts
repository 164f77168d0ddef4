// The Markdown pages in the ledger's tree. Every write renders them, so each is bounded whatever the size of the store.
// They read no clock, and hold nothing that changes with every commit, so that git can keep each version as a small
// delta.
import { posix } from 'node:path';
import type { Board } from '../model/board.js';
import { taskFolder } from '../model/layout.js';
import { type Entry, taskOf } from '../model/state.js';
import { overviewOf } from './overview.js';
import { boardBlocks, trustBlocks } from './pages/board-page.js';
import type { Links } from './pages/document.js';
import { toMarkdown } from './pages/markdown.js';
import { type History, type PageBounds, taskBlocks } from './pages/task-page.js';
import { allowedSigners } from './trust.js';

export const BOARD_PAGE = 'README.md';

const BOARD_ROWS = 15;
const TIMELINE_ROWS = 50;
const BOUNDS: PageBounds = { text: 4000, handoffs: 5, links: 50 };
/** Types of entry that change nothing on the board's page. */
const OFF_BOARD = new Set<Entry['type']>(['capture', 'scan']);

/** The files of the ledger's tree that a command changes, besides its envelopes. The program never reads them. */
export function ledgerPages(board: Board, entries: Entry[]): Map<string, string> {
  const pages = new Map<string, string>();
  if (entries.some(({ type }) => type === 'init' || type === 'trust-add'))
    pages.set('allowed_signers', allowedSigners(board));
  if (entries.some(({ type }) => !OFF_BOARD.has(type))) {
    const overview = overviewOf(board, BOARD_ROWS);
    pages.set(BOARD_PAGE, toMarkdown([...boardBlocks(board, overview, linksFrom(BOARD_PAGE)), ...trustBlocks(board)]));
  }
  for (const [uid, history] of touchedTasks(board, entries)) {
    const links: Links = { ...linksFrom(taskPagePath(uid)), envelope: posix.basename };
    pages.set(taskPagePath(uid), toMarkdown(taskBlocks(board, uid, history, links, BOUNDS)));
  }
  return pages;
}

/**
 * A task's page is not named README.md: git pairs versions of a file by name, and would pack the pages a fifth larger.
 */
export function taskPagePath(uid: string): string {
  return `${taskFolder(uid)}/${uid.slice(0, 12)}.md`;
}

/** Relative links work at a commit and on a branch, on any host. */
export function linksFrom(page: string): Links & { to(path: string): string } {
  const to = (path: string): string => `${'../'.repeat(page.split('/').length - 1)}${path}`;
  return { to, board: to(BOARD_PAGE), task: (uid) => to(taskPagePath(uid)) };
}

/** The tasks that the entries are about, and the parents that gain or lose a child. */
function touchedTasks(board: Board, entries: Entry[]): Map<string, History> {
  const touched = new Set<string | null>();
  // The whole history of a new task is at hand, which spares a command that adds thousands as many searches.
  const created = new Map<string | null, Entry[]>();
  for (const entry of entries) {
    touched.add(taskOf(entry));
    if (entry.type === 'add') created.set(entry.id, []);
    created.get(taskOf(entry))?.push(entry);
    const replaced = entry.type === 'edit' ? board.entry(entry.preconditions.revision) : undefined;
    for (const { body } of replaced ? [entry, replaced] : [entry])
      if ('definition' in body && !entry.setAside) touched.add(body.definition.parent);
  }
  const historyOf = (uid: string): History => {
    const all = created.get(uid);
    if (!all) return board.recentHistory(uid, TIMELINE_ROWS);
    return { entries: all.slice(-TIMELINE_ROWS), earlier: Math.max(0, all.length - TIMELINE_ROWS) };
  };
  return new Map([...touched].filter((uid) => uid !== null).map((uid) => [uid, historyOf(uid)]));
}
