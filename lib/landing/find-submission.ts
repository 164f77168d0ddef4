import { refused } from '../errors.js';
import { standing } from '../model/rules/claims.js';
import { liveSubmission, stageOf } from '../model/stage.js';
import type { Submission, Task } from '../model/state.js';

export function requireSubmission(task: Task, verb: string): Submission {
  const submission = liveSubmission(task);
  if (submission) return submission;
  const stage = stageOf(task);
  const where = stage === 'landed' ? 'has landed already' : stage === 'returned' ? 'was sent back' : standing(task);
  throw refused('not-submitted', `cannot ${verb} '${task.name}': it is not submitted, and ${where}`, {
    data: { task: task.name, stage },
    hint: task.claim
      ? `its holder submits it with 'git handoff submit ${task.name}'`
      : `run 'git handoff show ${task.name}'`,
  });
}
