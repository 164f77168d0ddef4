// A submission's diff, as the person who approves it sees it.
import { html, parse } from 'diff2html';
import { plural, printable } from '../text.js';
import { toHtml } from './markup.js';

type DiffFile = ReturnType<typeof parse>[number];

/** A longer diff would stall the page. */
const DIFF = { lines: 5000, lineLength: 2000 };
const KINDS: Record<string, string> = { 100755: 'executable', 120000: 'symbolic link', 160000: 'submodule' };

export function changeHtml(heading: string, diff: string, task: string): string {
  const lines = printable(diff.replaceAll('\r\n', '\n')).split('\n');
  const shown = lines
    .slice(0, DIFF.lines)
    .map((line) => (line.length > DIFF.lineLength ? `${line.slice(0, DIFF.lineLength)}…` : line));
  const cut = shown.join('\n') !== lines.join('\n') && {
    paragraph: [
      { badge: 'cut', tone: 'bad' },
      ` This is not all of its ${plural(lines.length, 'line')}. Run `,
      { code: `git handoff review ${task}` },
    ],
  };
  const files = parse(shown.join('\n'));
  // The renderer leaves modes out, so each is listed, and also heads its file as an empty hunk.
  const modes = files.flatMap((file) => {
    const header = modeText(file);
    if (!header) return [];
    file.blocks.unshift({ header, lines: [], oldStartLine: 0, newStartLine: 0 });
    return [[{ code: file.isDeleted ? file.oldName : file.newName }, `: ${header}`]];
  });
  const notes = toHtml([cut, !diff && { paragraph: 'It changes no file.' }, modes.length > 0 && { items: modes }]);
  return `<details open><summary>${heading}</summary>${notes}${html(files, { drawFileList: false, colorScheme: 'auto' as never })}</details>`;
}

/** Undefined for a plain file, and for an executable that only has its content changed. */
function modeText({ oldMode, newMode, newFileMode, deletedFileMode, mode }: DiffFile): string | undefined {
  const kind = (each: unknown): string => `${KINDS[String(each)] ?? 'file'} (${each})`;
  if (oldMode && newMode) return `${kind(oldMode)} → ${kind(newMode)}`;
  const only = newFileMode ?? deletedFileMode ?? mode;
  if (!only || only === '100644' || mode === '100755') return undefined;
  return `${newFileMode ? 'new' : deletedFileMode ? 'deleted' : 'changed'} ${kind(only)}`;
}
