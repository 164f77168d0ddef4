// The board and the result of a check, for the terminal.

import type { BoardReply, CheckedRequirement, CheckReply, TaskSummaryView } from '../generated/types.js';
import { concernText } from './background.js';
import { approvalsText, awaitedText } from './landing-text.js';
import { COLUMNS, type ColumnName, columnsOf, heldUpLine, STAGES } from './overview.js';
import { fit, table } from './table.js';
import { tasksLine } from './task-text.js';
import { lines, oneLine, plural, relativeTime, shortId } from './text.js';

const DETAILS: Record<ColumnName, (task: TaskSummaryView, now: Date) => string> = {
  claimed: ({ claim }, now) =>
    claim ? `${claim.agent}, ${claim.expired ? 'expired' : 'expires'} ${relativeTime(claim.expiresAt, now)}` : '',
  waiting: ({ handoff }) => `${handoff?.from ?? 'unknown'} → ${handoff?.to ?? 'anyone'}`,
  blocked: ({ block }) => (block?.human ? 'a person must decide' : ''),
  ready: () => '',
  finished: ({ state, updatedAt }, now) => `${state} ${relativeTime(updatedAt, now)}`,
};

export function boardText(board: BoardReply, now: Date, width: number): string {
  const columns = columnsOf(board).filter(([, { total }]) => total > 0);
  // One table for all, so that the sections line up.
  const cells = columns.flatMap(([name, { tasks }]) =>
    tasks.map((task) => [
      task.id,
      `P${task.priority}`,
      task.stage ? STAGES[task.stage] : oneLine(DETAILS[name](task, now), 32),
      oneLine(task.title),
    ]),
  );
  const rows = table(cells, '  ', width).split('\n');
  const sections = columns.map(([name, { tasks, total }]) =>
    lines(
      `${COLUMNS[name]} (${total})`,
      ...tasks.map(({ block, handoff, approvals }) => {
        const words = approvals ? awaitedText(approvals) : name === 'waiting' ? handoff?.next : block?.reason;
        return lines(rows.shift(), words ? fit(`    > ${oneLine(words, 200)}`, width) : null);
      }),
      total > tasks.length && `  and ${total - tasks.length} more`,
    ),
  );
  return [...sections, lines(tasksLine(board), heldUpLine(board.counts.open - board.ready.total))].join('\n\n');
}

const FINDINGS: Record<CheckedRequirement['status'], string> = {
  passed: 'passed',
  'not-run': 'was not captured on this content',
  failed: 'did not pass in its latest run',
  'changed-during-run': 'changed the working files, or they changed while it ran',
  stale: 'ran at this commit, but with uncommitted or untracked files',
  'unknown-content': 'ran on content that could not be read',
};

export function checkText({ passed, commit, tree, requirements, approvals, concerns }: CheckReply): string {
  const lacksApproval = approvals !== null && approvals.by.length < approvals.needed;
  const gate = [
    ...concerns.map((concern) => `warn  '${concern.task}': ${concernText(concern)}`),
    ...(approvals?.needed
      ? [
          `${lacksApproval ? 'FAIL' : 'ok  '}  approvals: ${approvalsText(approvals)}; ${oneLine(approvals.reasons.join('; '))}`,
        ]
      : []),
  ];
  const subject = `commit ${shortId(commit)} (tree ${shortId(tree)})`;
  if (requirements.length === 0) {
    return lines(
      ...gate,
      `Nothing vouches for ${subject}: no task that requires a command has evidence on its content.`,
      "Capture a task's required commands on exactly this content, or name commands with '--require'.",
    );
  }
  const findings = requirements.map(({ command, status, evidence, signer }) =>
    lines(
      `${status === 'passed' ? 'ok  ' : 'FAIL'}  ${oneLine(command)}: ${FINDINGS[status]}`,
      evidence &&
        `      ${evidence.outcome}, by ${evidence.agent}, signed by ${signer?.name}${signer?.revoked ? ' (revoked since)' : ''}, report ${shortId(evidence.sha256)}`,
    ),
  );
  const unmet = requirements.filter(({ status }) => status !== 'passed').length;
  return lines(
    ...findings,
    ...gate,
    passed
      ? `Signed, passing evidence covers ${subject}.`
      : unmet === 0
        ? `The evidence passes, but ${subject} is not approved.`
        : `No passing evidence for ${plural(unmet, 'command')} on ${subject}.`,
  );
}
