// What a person is told of a landed task that a force-push took off the target.
import type { LandingAnnotation } from '../generated/types.js';
import { shortId } from './text.js';

export function droppedText({ target, commit }: LandingAnnotation): string {
  return `it landed as ${shortId(commit)}, but ${target} lacks its change, after a force-push or because it was never pushed`;
}

export function droppedRemedy(task: string): string {
  return `'git handoff reopen ${task}' has it done again; 'git handoff abandon ${task} --reason TEXT' goes on without it`;
}
