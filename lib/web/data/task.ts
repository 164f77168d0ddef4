// All that a task's page shows, but for agents' words and changes, which the page asks for when it needs them.
import { commandText } from '../../model/command-line.js';
import { tasksAbove } from '../../model/goals.js';
import { summarize } from '../../model/indexes.js';
import { unlandedBelow } from '../../model/stack.js';
import { hasEnded, type Task } from '../../model/state.js';
import { attemptsIn } from '../../views/attempt-view.js';
import { isEvidence } from '../../views/entries.js';
import { toProposalView } from '../../views/proposal-view.js';
import { toTaskView } from '../../views/task-view.js';
import type { TaskDetail } from '../shapes.js';
import type { RowMaker } from './rows.js';
import { timelineOf } from './timeline.js';

const LINKED_ROWS = 50;
const TIMELINE_ROWS = 500;

export function taskDetailOf(rows: RowMaker, task: Task, now: Date): TaskDetail {
  const { board } = rows;
  const summary = summarize(task);
  const { commands, scan, after } = task.definition;
  // With its parent, the view of each task in an export would read all the others under the same goal.
  const alone = toTaskView(board, { ...task, definition: { ...task.definition, parent: null } }, now);
  const { notes, evidence, results, setAside, after: _after, parent, children, ...view } = alone;
  const parts = board.tasks(task.children).sort((one, other) => Number(hasEnded(one)) - Number(hasEnded(other)));
  const need = rows.needOf(summary);
  // A plan with no tasks has its planner's question as the last note.
  const question = need?.why === 'proposed' && task.goal && parts.length === 0 ? notes.at(-1)?.text : undefined;
  const history = board.history(task.uid);
  const reportOf = (envelope: string | null): string | null => {
    const entry = envelope ? board.entry(envelope) : undefined;
    return entry && isEvidence(entry) ? entry.body.report.sha256 : null;
  };
  const attempts = attemptsIn(history.filter((entry) => !entry.setAside));
  const below = unlandedBelow(board, task).map(({ uid }) => uid);
  return {
    row: rows.full(summary),
    task: view,
    ownership: task.ownership,
    need: need ? { ...need, detail: question ?? rows.needText(summary, need) } : null,
    reason: rows.reasonOf(summary),
    requires: [...commands.map(commandText), ...(scan ? [`a scan that concludes: ${scan}`] : [])],
    proposal: summary.stage === 'proposed' ? toProposalView(board, task) : null,
    above: tasksAbove(board, task)
      .map((each) => rows.brief(summarize(each)))
      .reverse(),
    after: rows.rowsOf(
      after.filter((uid) => !below.includes(uid)),
      LINKED_ROWS,
    ),
    parts: rows.rowsOf(
      parts.map(({ uid }) => uid),
      LINKED_ROWS,
    ),
    dependents: rows.rowsOf(task.dependents, LINKED_ROWS),
    standsOn: rows.rowsOf(below, LINKED_ROWS),
    attempts: attempts.map((attempt) => ({ ...attempt, report: reportOf(attempt.evidence) })),
    timeline: timelineOf(board, history.slice(-TIMELINE_ROWS)),
    earlier: Math.max(0, history.length - TIMELINE_ROWS),
  };
}
