// Goals, plans and proposals for the terminal.
import type { GoalCheck, GoalView, ProposalReply, ProposedTask, TaskView } from '../generated/types.js';
import { commandText, shellLine } from '../model/command-line.js';
import { STAGES } from './overview.js';
import { lines, listOf, oneLine, plural, quoted, relativeTime, shortId } from './text.js';

const STANDINGS: Record<GoalView['standing'], string | null> = {
  proposed: 'proposed',
  working: null,
  empty: 'it has no task to do; add one, or abandon it',
  due: "waits for 'run' to check it",
  checking: 'being checked',
  blocked: 'waits for a person',
  done: null,
  abandoned: 'abandoned',
};

/** Its progress, cost and verdict, on one line. */
export function goalProgressText({ standing, tasks, checks, costUsd }: GoalView): string {
  const last = checks.at(-1);
  const isPast = last && standing !== 'done' && ['met', 'accepted'].includes(last.verdict);
  return [
    standing === 'proposed' ? plural(tasks.total, 'task') : `${tasks.done} of ${plural(tasks.total, 'task')} done`,
    tasks.abandoned > 0 && `${tasks.abandoned} abandoned`,
    costUsd !== null && `$${costUsd.toFixed(2)}`,
    last ? !isPast && verdictText(last) : standing === 'done' && 'done',
    STANDINGS[standing],
  ]
    .filter(Boolean)
    .join(', ');
}

export function goalLines(goals: GoalView[], indent = '  '): string {
  return lines(
    ...goals.map((goal) => `${indent}${goal.id}: ${oneLine(goal.title, 100)}\n${indent}  ${goalProgressText(goal)}`),
  );
}

export function acceptanceLines({ acceptance }: Pick<GoalView, 'acceptance'>): string[] {
  return acceptance.map((item, index) => `  ${index + 1}. ${oneLine(item)}`);
}

export function checkLines({ checks }: GoalView, now: Date): string[] {
  return checks.map((check) => {
    const { agent, time, commit, gaps, report } = check;
    return lines(
      `  ${oneLine(agent)}, ${relativeTime(time, now)}${commit ? `, at ${shortId(commit)}` : ''}: ${verdictText(check)}`,
      gaps.length > 0 && quoted(gaps.map((gap) => oneLine(gap)).join('\n'), '    '),
      report && `    What it tried and saw: git handoff cat ${shortId(report)}`,
    );
  });
}

/** All that a person would accept. Nothing is cut, since what is not shown would be accepted unread. */
export function proposalText({ task, proposal }: ProposalReply, now: Date, { withNotes = true } = {}): string {
  const goal = task.isGoal ? task.goal : null;
  const part = (heading: string, rows: string[]): string | false =>
    rows.length > 0 && `\n${heading}\n${rows.join('\n')}`;
  const fact = (name: string, values: string[]): string | false =>
    values.length > 0 && `  ${name}: ${values.join(', ')}`;
  return lines(
    `${task.id}: ${oneLine(task.title)}`,
    `  ${goal ? goalProgressText(goal) : oneLine(task.block?.reason ?? '')}`,
    fact('Found during', task.foundDuring ? [task.foundDuring.id] : []),
    fact('Part of', task.parent ? [task.parent.id] : []),
    fact(
      'After',
      task.after.map(({ id }) => id),
    ),
    ...task.requires.commands.map((command) => fact('Requires', [oneLine(commandText(command))])),
    part(goal ? 'Context' : 'Description', task.body ? [quoted(task.body, '  ')] : []),
    part('Met when', goal ? acceptanceLines(goal) : []),
    goal?.acceptance.length === 0 &&
      goal.tasks.total > 0 &&
      '\nIt has no acceptance list, so it is done when its tasks are, and no agent checks it.',
    part(goal ? 'Tasks' : 'Parts', treeLines(proposal.tasks, task.id, '  ')),
    part(
      'Notes',
      (withNotes ? task.notes : []).map(({ agent, text }) => `  ${oneLine(agent)}\n${quoted(text, '  ')}`),
    ),
    part('Checks', goal ? checkLines(goal, now) : []),
  );
}

/** The commands that decide on a proposal, or on a goal that waits for a person. */
export function proposalChoices({ task }: ProposalReply): string | undefined {
  const { id, stage, isGoal, goal } = task;
  if (stage !== 'proposed') {
    const isDecidable =
      goal?.standing === 'due' || (goal?.standing === 'blocked' && goal.tasks.done === goal.tasks.total);
    return isDecidable ? `\nTo take it as it is: git handoff review ${id} --approve` : undefined;
  }
  if (isGoal && goal?.tasks.total === 0)
    return lines(
      `\nTo answer or revise it: git handoff plan ${id} --revise TEXT`,
      `To drop it: git handoff review ${id} --reject TEXT`,
    );
  return lines(
    `\nTo accept it: git handoff review ${id} --approve`,
    isGoal && `To revise it: git handoff plan ${id} --revise TEXT`,
    `To drop it:   git handoff review ${id} --reject TEXT`,
  );
}

export function acceptedText({ id, state, isGoal, goal }: TaskView, agent?: string): string {
  if (state === 'done') return `Took the goal '${id}' as it is.`;
  const tasks = isGoal && goal ? `, with ${plural(goal.tasks.total, 'task')}` : '';
  // A run that is given a name takes up nothing outside it.
  const outside = isGoal && goal?.after;
  const run = shellLine(['git', 'handoff', 'run', ...(outside ? [] : [id]), ...(agent ? ['--agent', agent] : [])]);
  return `Accepted '${id}'${tasks}.${outside ? ` It needs ${listOf(outside)} first.` : ''}\nTo have it done: ${run}`;
}

function verdictText({ verdict, gaps }: GoalCheck): string {
  const words = {
    met: 'met',
    gaps: `${plural(gaps.length, 'gap')} found`,
    unclear: 'a check gave no clear reply',
    accepted: 'accepted by a person',
  };
  return words[verdict];
}

function treeLines(tasks: ProposedTask[], parent: string, indent: string): string[] {
  const children = tasks.filter((task) => task.parent === parent);
  return children.flatMap(({ id, title, body, state, stage, after, requires }, index) => {
    const isLast = index === children.length - 1;
    const rail = `${indent}${isLast ? '   ' : '│  '}`;
    const marks = [
      stage !== 'proposed' && (stage ? STAGES[stage] : state),
      after.length > 0 && `after ${listOf(after, after.length)}`,
    ].filter(Boolean);
    return [
      `${indent}${isLast ? '└─' : '├─'} ${id}: ${oneLine(title)}${marks.length > 0 ? ` (${marks.join('; ')})` : ''}`,
      ...(stage === 'proposed' && body ? [quoted(body.trim(), rail)] : []),
      ...requires.map((command) => `${rail}Requires: ${oneLine(command)}`),
      ...treeLines(tasks, id, rail),
    ];
  });
}
