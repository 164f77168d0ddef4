import type { TaskWriteReply } from '../generated/types.js';
import { nextStep } from '../views/next-step.js';
import { describeClaim, describeStanding } from '../views/task-text.js';
import { lines } from '../views/text.js';
import type { Outcome } from './command.js';

/** The outcome of a write to a task. A repeated operation says so, as the task may have moved on since. */
export function taskOutcome(data: TaskWriteReply, ...text: Parameters<typeof lines>): Outcome {
  const { task, receipt } = data;
  const said = lines(...text);
  if (!receipt.replayed) return { data, text: said, next: said.includes('git handoff ') ? undefined : nextStep(task) };
  return {
    data,
    text: `Operation '${receipt.operation}' had already happened. '${task.id}' is now ${describeStanding(task, new Date())}.`,
  };
}

export function claimLine({ task }: TaskWriteReply): string {
  return describeClaim(task, new Date());
}
