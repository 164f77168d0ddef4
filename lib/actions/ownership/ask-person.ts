import type { Proposal, Step } from '../../ledger/compose.js';
import type { HandoffState, Task } from '../../model/state.js';

/** The statements that make a task wait for a person's answer. A handoff that waits is withdrawn first. */
export function askPersonSteps(task: Task, question: string, extra: Pick<Proposal, 'meta'> = {}): Step[] {
  const { uid: subject, definition } = task;
  const block: Step = (_, board) => {
    const { claim, ownership } = board.requireTask(subject);
    const preconditions = claim ? { claim: claim.id } : { ownership };
    const body = { reason: question, spec: definition.spec, human: true };
    return { type: 'block', subject, preconditions, body, ...extra };
  };
  if (task.state !== 'waiting') return [block];
  const preconditions = { ownership: task.ownership, handoff: (task.handoff as HandoffState).id };
  return [{ type: 'close', subject, preconditions, body: { reason: null, spec: definition.spec } }, block];
}
