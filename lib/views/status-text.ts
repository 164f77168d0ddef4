import type { SharingView, StatusReply, TaskSummaryView } from '../generated/types.js';
import { conflictLines } from './conflict-text.js';
import { entryTable, section, tasksLine, taskTable } from './task-text.js';
import { lines, plural, quoted, relativeTime, shortId } from './text.js';

export function sharingLine({ remote, lastSync, unpushed }: SharingView, now: Date): string {
  if (!remote) return "Shared, but this clone names no home remote: run 'git handoff init --remote NAME'.";
  return `${remote}: ${lastSync ? `last synced ${relativeTime(lastSync, now)}` : 'never synced'}, ${plural(unpushed, 'unpushed command')}.`;
}

export function statusText(status: StatusReply, now: Date, columns: number): string {
  const list = (heading: string, tasks: TaskSummaryView[]): string | undefined =>
    section(heading, taskTable(tasks, now, '  ', columns));
  const decisions = status.needsHuman.map(
    (task) => `${taskTable([task], now, '  ', columns)}\n${quoted(task.block?.reason ?? '', '    ')}`,
  );
  return lines(
    section('Waiting for a person to decide', decisions.join('\n')),
    section('Edits that conflict', conflictLines(status.conflicts)),
    list(`Held by you (${status.agent})`, status.held),
    list('Handed off', status.waiting),
    list('Claimed by others', status.claimed),
    list('Blocked', status.blocked),
    section('Your commands that were set aside', entryTable(status.setAside, now, '  ')),
    '',
    tasksLine(status),
    status.sharing ? sharingLine(status.sharing, now) : `Store ${shortId(status.store)} is local to this clone.`,
    status.boardUrl && `Board: ${status.boardUrl}`,
  ).trimStart();
}
