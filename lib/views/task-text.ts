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
import { countsLine, STAGES } from './overview.js';
import { table } from './table.js';
import { lines, oneLine, quoted, relativeTime, shortId } from './text.js';

const NAMED_PATHS = 20;

/** Who has a task, or what it waits for. */
export function describeStanding({ state, claim, handoff, block, stage }: TaskSummaryView, now: Date): string {
  if (stage) return `${STAGES[stage]}${claim?.expired ? ", cut short; run 'land'" : ''}`;
  if (claim)
    return `claimed by ${claim.agent}, ${claim.expired ? 'expired' : 'expires'} ${relativeTime(claim.expiresAt, now)}`;
  if (state === 'waiting') return `waiting for ${handoff?.to ?? 'anyone'}`;
  return block?.human ? 'blocked, for a person to decide' : state;
}

export function describeClaim({ id, claim }: TaskView, now: Date): string {
  if (!claim) return `'${id}'`;
  return `'${id}' as ${oneLine(claim.agent, 40)} (generation ${claim.generation}, expires ${relativeTime(claim.expiresAt, now)})`;
}

export function taskTable(tasks: TaskSummaryView[], now: Date, indent = '', columns?: number): string {
  return table(
    tasks.map((task) => [task.id, `P${task.priority}`, describeStanding(task, now), oneLine(task.title)]),
    indent,
    columns,
  );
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
    setAside ? `${summary} [set aside: ${oneLine(setAside)}]`.trim() : summary,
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

export function taskText(task: TaskView, now: Date, reason: string | null = task.block?.reason ?? null): string {
  const links = (tasks: TaskLink[]): string => tasks.map(({ id, state }) => `${id} (${state})`).join(', ');
  const { handoff, requires, submission, landed } = task;
  const facts = [
    ['State', `${describeStanding(task, now)}${task.claim ? ` (generation ${task.claim.generation})` : ''}`],
    ['Reason', oneLine(reason ?? '')],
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
    ['Landed', landed ? `on ${oneLine(landed.target)} as ${shortId(landed.commit)}` : ''],
    ['Parent', links(task.parent ? [task.parent] : [])],
    ['After', links(task.after)],
    ['Children', links(task.children)],
    ...requires.commands.map((command) => ['Requires', oneLine(commandText(command))]),
    ['Requires', requires.scan ? `a scan that concludes: ${requires.scan}` : ''],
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
  return lines(
    `${task.id}: ${oneLine(task.title)}`,
    table(
      facts.filter(([, value]) => value),
      '  ',
    ),
    task.body !== '' && `\n${quoted(task.body, '  ')}`,
    section('Result', task.result && quoted(task.result, '  ')),
    section('Notes', notes.join('\n')),
    section('Evidence', table(task.evidence.map(evidenceRow), '  ')),
    section('Results of children', results.join('\n')),
    section('Set aside', entryTable(task.setAside, now, '  ')),
  );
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
