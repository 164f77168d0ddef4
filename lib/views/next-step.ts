import type { TaskView } from '../generated/types.js';

/** The command that moves a task on from where a write has left it. */
export function nextStep({ id, state, stage, block, handoff, goal }: TaskView): string {
  if (stage === 'review' || stage === 'proposed') return `git handoff review ${id}`;
  if (stage === 'queued' || stage === 'landing' || stage === 'pull-request') return 'git handoff land';
  if (block) return block.human ? `git handoff answer ${id} TEXT` : `git handoff reopen ${id}`;
  if (state === 'claimed') return `git handoff show ${id}`;
  if (state === 'waiting' && handoff?.to) return `git handoff resume ${id}`;
  const isGoalDue = goal?.standing === 'due' && goal.acceptance.length > 0;
  return state === 'open' || state === 'waiting' || isGoalDue ? 'git handoff run' : 'git handoff status';
}
