// Tasks for the terminal.

import type {
  ChildResultView,
  EntryView,
  EvidenceView,
  StatusReply,
  TaskLink,
  TaskSummaryView,
  TaskView,
} from '../generated/types.js';
import { formatBytes } from '../limits.js';
import { commandText } from '../model/command-line.js';
import { plainSummary } from './entries.js';
import { acceptanceLines, checkLines, goalProgressText } from './goal-text.js';
import { countsLine, STAGES } from './overview.js';
import { pullRequestLine } from './pull-request-text.js';
import type { Section } from './sections.js';
import { table } from './table.js';
import { dollars, lines, listOf, oneLine, quoted, relativeTime, shortId } from './text.js';

const NAMED_PATHS = 20;

/** Who has a task, or what it waits for. */
export function describeStanding(task: Omit<TaskSummaryView, 'match'>, now: Date): string {
  const { state, claim, handoff, block, stage, waitsFor = [], hold } = task;
  if (task.isGoal && state === 'open') return waitsFor.length > 0 ? `goal, after ${listOf(waitsFor, 3)}` : 'goal';
  if (state === 'open' && (hold || waitsFor.length > 0)) return `open, ${hold ?? `after ${listOf(waitsFor, 3)}`}`;
  if (stage) return `${STAGES[stage]}${claim?.expired ? ", cut short; run 'land'" : ''}`;
  if (claim)
    return `claimed by ${claim.agent}, ${claim.expired ? 'expired' : 'expires'} ${relativeTime(claim.expiresAt, now)}`;
  if (state === 'waiting') return `waiting for ${handoff?.to ?? 'anyone'}`;
  return block?.human ? 'blocked, for a person to decide' : state;
}

export function describeClaim({ id, claim }: TaskView, now: Date): string {
  if (!claim) return `'${id}'`;
  return `'${id}' as ${oneLine(claim.agent, 40)} (expires ${relativeTime(claim.expiresAt, now)})`;
}

export function taskTable(tasks: TaskSummaryView[], now: Date, indent = '', columns?: number): string {
  const rows = tasks.map((task) => [task.id, `P${task.priority}`, describeStanding(task, now), oneLine(task.title)]);
  const withMatch = (row: string, index: number): string => {
    const match = tasks[index]?.match;
    return lines(row, match && quoted(oneLine(match), `${indent}    `));
  };
  return table(rows, indent, columns).split('\n').map(withMatch).join('\n');
}

export function tasksLine(store: Pick<StatusReply, 'counts'>): string {
  const counts = countsLine(store);
  return counts ? `Tasks: ${counts}.` : "No tasks yet. Add one with 'git handoff add TITLE'.";
}

export function entryTable(entries: EntryView[], now: Date, indent = '', columns?: number): string {
  const row = ({ id, time, agent, type, task, summary, setAside }: EntryView): string[] => [
    shortId(id),
    relativeTime(time, now),
    agent,
    type,
    task ?? '',
    [plainSummary({ type, summary }), setAside && `[set aside: ${oneLine(setAside)}]`].filter(Boolean).join(' '),
  ];
  return table(entries.map(row), indent, columns);
}

export function evidenceRow({
  sha256,
  outcome,
  bytes,
  agent,
  label,
  claim,
  setAside,
  withheld,
}: EvidenceView): string[] {
  const marks = [withheld && 'private', setAside && 'set aside', !claim && 'no claim'].filter(Boolean).join(', ');
  return [shortId(sha256), outcome, formatBytes(bytes), agent, `${oneLine(label)}${marks && ` [${marks}]`}`];
}

export function taskSections(task: TaskView, now: Date, reason: string | null): Section[] {
  const links = (tasks: TaskLink[]): string => tasks.map(({ id, state }) => `${id} (${state})`).join(', ');
  const { handoff, requires, submission, landed } = task;
  const { goal } = task;
  const own = task.isGoal && goal;
  const facts = [
    ['State', describeStanding(task, now)],
    ['Reason', oneLine(reason ?? '')],
    ['Goal', goal ? `${task.isGoal ? '' : `${goal.id}, `}${goalProgressText(goal)}` : ''],
    ['Priority', `P${task.priority}`],
    ['Revision', String(task.revision)],
    ['Labels', task.labels.join(', ')],
    ['Branch', task.branch ?? ''],
    ['Spec', oneLine(task.spec ?? '')],
    [
      'Imported',
      task.imported ? `from ${task.imported.source}${task.evidence.length > 0 ? '' : ', without evidence'}` : '',
    ],
    [
      'Submitted',
      submission && task.stage ? `commit ${shortId(submission.commit)} by ${oneLine(submission.agent)}` : '',
    ],
    ['Pull request', task.pullRequest || task.stage === 'pull-request' ? pullRequestLine(task) : ''],
    ['Landed', landed ? `on ${oneLine(landed.target)} as ${shortId(landed.commit)}` : ''],
    ['Cost', task.costUsd === null ? '' : dollars(task.costUsd)],
    ['Put off until', task.deferredUntil && task.deferredUntil > now.toISOString() ? task.deferredUntil : ''],
    ['Found during', links(task.foundDuring ? [task.foundDuring] : [])],
    ['Parent', links(task.parent ? [task.parent] : [])],
    ['After', links(task.after)],
    ['Children', links(task.children)],
    ...requires.commands.map((command) => ['Requires', oneLine(commandText(command))]),
    ['Requires', requires.scan ? `a scan that concludes: ${requires.scan}` : ''],
    ['Scan covers', oneLine(requires.repositories?.join(', ') ?? '')],
    [
      'Handoff',
      handoff && handoff.status !== 'closed'
        ? `${shortId(handoff.id)} from ${handoff.from ?? 'an unknown agent'}, ${handoff.status}`
        : '',
    ],
  ];
  const notes = task.notes.map(
    ({ agent, time, text }) => `  ${oneLine(agent)}, ${relativeTime(time, now)}\n${quoted(text, '  ')}`,
  );
  const results = task.results.map((result) => resultText(result).replace(/^/gm, '  '));
  const stated = facts.filter(([, value]) => value);
  const rows = (text: string): string[] => (text ? text.split('\n') : []);
  const quote = (text: string | null): string[] => rows(text ? quoted(text, '  ') : '');
  return [
    { lead: `${task.id}: ${oneLine(task.title)}`, items: rows(table(stated, '  ')), noun: 'line', keep: 'first' },
    { lead: '\nDescription', items: quote(task.body), noun: 'line', keep: 'first' },
    { lead: '\nMet when', items: own ? acceptanceLines(own) : [], noun: 'item', keep: 'first' },
    { lead: '\nChecks', items: own ? checkLines(own, now) : [], noun: 'check', keep: 'last' },
    { lead: '\nResult', items: quote(task.result), noun: 'line', keep: 'first' },
    { lead: '\nNotes', items: notes, noun: 'note', keep: 'last' },
    { lead: '\nEvidence', items: rows(table(task.evidence.map(evidenceRow), '  ')), noun: 'report', keep: 'last' },
    { lead: '\nResults of children', items: results, noun: 'result', keep: 'last' },
    { lead: '\nSet aside', items: rows(entryTable(task.setAside, now, '  ')), noun: 'change', keep: 'last' },
  ];
}

/** A heading and its text after a blank line, or nothing if there is no text. */
export function section(heading: string, text: string | null): string | undefined {
  return text ? `\n${heading}\n${text}` : undefined;
}

export function resultText({
  task,
  outcome,
  agent,
  text,
  evidence,
  changedPaths,
  branch,
  commit,
}: ChildResultView): string {
  const part = (heading: string, rows: string[]): string | false =>
    rows.length > 0 && `  ${heading}\n${quoted(rows.join('\n'), '    ')}`;
  const more = changedPaths.length - NAMED_PATHS;
  return lines(
    `'${task}' was ${outcome} by ${oneLine(agent)}${branch ? `, on ${oneLine(branch)}` : ''}${commit ? ` at ${shortId(commit)}` : ''}.`,
    text && quoted(text, '  '),
    part(
      'Evidence',
      evidence.map((each) => evidenceRow(each).join('  ')),
    ),
    part('Changed paths', changedPaths.slice(0, NAMED_PATHS)),
    more > 0 && `    and ${more} more, which --json lists`,
  );
}
