// What will happen to a task next, and whether a run is there to do it.
import type { ComponentChildren, VNode } from 'preact';
import type { Approvals, TaskView } from '../../../generated/types.js';
import { plural } from '../../../views/text.js';
import type { TaskRow } from '../../shapes.js';
import { usePulse } from '../state/connection.js';

interface Props {
  row: TaskRow;
  task: Pick<TaskView, 'id' | 'state' | 'stage' | 'block' | 'claim' | 'submission' | 'pullRequest' | 'goal'>;
  approvals?: Approvals;
}

export function Next({ row, task, approvals = task.submission?.approvals }: Props): VNode | null {
  const hasRun = usePulse(({ run }) => run !== null);
  const text = nextFor(row, task, approvals, hasRun);
  return text ? (
    <p class="next">
      <strong>Next:</strong> {text}
    </p>
  ) : null;
}

function nextFor(row: TaskRow, task: Props['task'], approvals?: Approvals, hasRun?: boolean): ComponentChildren {
  const { stage, state, goal } = task;
  const byRun = (what: string, command: string): ComponentChildren =>
    hasRun ? (
      `${what}. A run is at work in this clone.`
    ) : (
      <>
        {what}. No run is at work in this clone; <code>git handoff {command}</code> does it.
      </>
    );
  const lacking = approvals ? approvals.needed - approvals.by.length : 0;
  if (row.obstacle?.goesBack) return byRun(row.obstacle.text, 'run');
  if ((stage === 'review' || stage === 'queued') && lacking > 0)
    return `it needs ${plural(lacking, approvals?.by.length ? 'more approval' : 'approval')} before it can land.`;
  if (row.obstacle) return `${row.obstacle.text}.`;
  if (stage === 'review' || stage === 'queued') return byRun('it is checked and landed', 'land');
  if (stage === 'landing') return 'it is being checked, and lands if it passes.';
  if (stage === 'pull-request') return byRun('once it is merged at the host, the task is finished', 'land');
  if (stage === 'returned') return byRun('an agent gets it back, with the reason', 'run');
  if (stage === 'proposed') return 'nobody works on it until a person accepts it.';
  if (state === 'blocked') return `nobody works on it until it is ${task.block?.human ? 'answered' : 'reopened'}.`;
  if (goal?.id === task.id && goal.standing === 'working') return byRun('agents take up its tasks', 'run');
  if (goal?.id === task.id && goal.standing === 'due') return byRun('it is checked against its acceptance list', 'run');
  if (row.group === 'ready') return byRun('an agent takes it up', 'run');
  if (row.group === 'later') return `it cannot start yet${row.detail ? `. ${row.detail}` : ''}.`;
  return task.claim && !task.claim.expired && `${task.claim.agent} is working on it, and hands it in when it is done.`;
}
