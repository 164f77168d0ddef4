import type { NeedKind, SharingView, StatusReply, TaskSummaryView } from '../generated/types.js';
import { MINUTE } from '../limits.js';
import { isInQueue } from '../model/stage.js';
import { conflictLines } from './conflict-text.js';
import { droppedRemedy } from './dropped-text.js';
import { goalLines } from './goal-text.js';
import { awaitedText } from './landing-text.js';
import { commandsFor } from './needs.js';
import { pullRequestLine } from './pull-request-text.js';
import { runStatusText } from './run-status-text.js';
import { table } from './table.js';
import { entryTable, section, tasksLine, taskTable } from './task-text.js';
import { lines, listOf, oneLine, plural, quoted, relativeTime, shortId } from './text.js';

export function sharingLine({ remote, lastSync, unpushed }: SharingView, now: Date): string {
  if (!remote) return "Shared, but this clone names no home remote: run 'git handoff init --remote NAME'.";
  return `${remote}: ${lastSync ? `last synced ${relativeTime(lastSync, now)}` : 'never synced'}, ${plural(unpushed, 'unpushed operation')}.`;
}

/** `status` never asks the home remote, so what it shows of other machines can be old. */
function ageLine({ remote, lastSync }: SharingView, now: Date): string | undefined {
  if (!remote || (lastSync && now.getTime() - Date.parse(lastSync) < MINUTE)) return undefined;
  return "What other machines have done since then is not shown. To see it, run 'git handoff sync'.";
}

export function statusText(status: StatusReply, now: Date, columns: number): string {
  const list = (heading: string, tasks: TaskSummaryView[]): string | undefined =>
    section(heading, taskTable(tasks, now, '  ', columns));
  const unsubmitted = (tasks: TaskSummaryView[]): TaskSummaryView[] => tasks.filter(({ stage }) => !isInQueue(stage));
  const decisions = status.needsHuman.map(
    (task) => `${taskTable([task], now, '  ', columns)}\n${quoted(task.block?.reason ?? '', '    ')}`,
  );
  const dropped = status.dropped.map(
    (task) => `${taskTable([task], now, '  ', columns)}\n    ${droppedRemedy(task.id)}`,
  );
  return lines(
    section(withCommand('Waiting for a person to decide', 'question'), decisions.join('\n')),
    section(withCommand('Waiting for review', 'review'), reviewLines(status.reviews, now, columns)),
    list("Proposed (run 'git handoff review ID')", status.proposed),
    section('Landed, but dropped from the target by a force-push', dropped.join('\n')),
    section('Edits that conflict', conflictLines(status.conflicts)),
    section('Goals', goalLines(status.goals)),
    status.run && runStatusText(status.run, now, columns),
    section('Pull requests', reviewLines(status.queue.filter(isAtHost), now, columns)),
    section(
      "Merge queue (run 'git handoff land')",
      reviewLines(
        status.queue.filter((task) => !isAtHost(task)),
        now,
        columns,
      ),
    ),
    list(`Held by you (${status.agent})`, status.held),
    list('Handed off', unsubmitted(status.waiting)),
    section('Claimed by others', table(fleetRows(status, now), '  ', columns)),
    list(
      withCommand('Stopped', 'stopped'),
      status.blocked.filter(({ block }) => block?.stopped),
    ),
    list(
      'Blocked',
      status.blocked.filter(({ block }) => !block?.stopped),
    ),
    section('Your operations that were set aside', entryTable(status.setAside, now, '  ')),
    '',
    tasksLine(status),
    status.sharing ? sharingLine(status.sharing, now) : `Store ${shortId(status.store)} is local to this clone.`,
    status.sharing && ageLine(status.sharing, now),
    status.boardUrl && `Board: ${status.boardUrl}`,
  ).trimStart();
}

/** Each task, with the reasons for which it waits beneath it. */
export function reviewLines(tasks: TaskSummaryView[], now: Date, columns: number, indent = '  '): string {
  const rows = taskTable(tasks, now, indent, columns).split('\n');
  return lines(
    ...tasks.flatMap((task, index) => [
      rows[index],
      task.approvals && `${indent}  ${oneLine(awaitedText(task.approvals), 400)}`,
      task.outdated && `${indent}  it is out of date, and goes back to a worker`,
      task.landsAfter && `${indent}  it lands after ${listOf(task.landsAfter)}`,
      isAtHost(task) &&
        `${indent}  ${task.pullRequest && (task.approvals || task.outdated) ? task.pullRequest.url : pullRequestLine(task)}`,
    ]),
  );
}

function isAtHost({ stage, pullRequest }: TaskSummaryView): boolean {
  return stage === 'pull-request' || pullRequest !== null;
}

/** The tasks in the slots of this clone's run are listed there. */
function fleetRows({ fleet, claimed, run }: StatusReply, now: Date): string[][] {
  const titles = new Map(claimed.map(({ id, title }) => [id, title]));
  return fleet
    .filter(({ task }) => titles.has(task) && !run?.slots.some((slot) => slot.task === task))
    .map(({ task, agent, machine, worktree, branch, lastActive, expired }) =>
      [
        task,
        `${agent} on ${machine}`,
        worktree ?? branch ?? '',
        `${expired ? 'expired, ' : ''}active ${relativeTime(lastActive, now)}`,
        titles.get(task) as string,
      ].map((cell) => oneLine(cell)),
    );
}

function withCommand(heading: string, why: NeedKind): string {
  return `${heading} (run '${commandsFor(why, 'ID')[0]}')`;
}
