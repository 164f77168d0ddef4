// The questions that a run itself asks a person.
import type { PastAttempts } from '../model/attempts.js';
import { commentsOn, withComments } from '../model/line-comments.js';
import type { Entry } from '../model/state.js';
import { listOf, plural, shortId } from './text.js';

export function stuckQuestion(past: PastAttempts, history: Entry[]): string {
  const { charged, conflicts } = past;
  const setbacks = [charged > 0 && plural(charged, 'failed attempt'), conflicts > 0 && plural(conflicts, 'conflict')];
  return `Stuck after ${setbacks.filter(Boolean).join(' and ')}. How should it go on? ${lastSetback(past, history)}`.trim();
}

/** Why the latest attempt failed or came back. Empty if none has. */
export function lastSetback({ last }: PastAttempts, history: Entry[]): string {
  const words = last && (('text' in last.body && last.body.text) || ('reason' in last.body && last.body.reason));
  const returned = last?.annotations?.returned;
  return withComments(words || '', returned ? commentsOn(history, returned.submission) : []);
}

export function movedTargetQuestion(agent: string, target: string, commits: string[]): string {
  const what = `${agent} moved ${target} itself, to commits that have not been checked: ${listOf(commits.map(shortId))}.`;
  return `${what} Take them off ${target} and answer, so that the task goes on; or keep them, and finish it yourself.`;
}
