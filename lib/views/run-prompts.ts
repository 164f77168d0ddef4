// The questions that a run itself asks a person.
import type { PastAttempts } from '../model/attempts.js';
import { listOf, plural, shortId } from './text.js';

export function stuckQuestion({ charged, conflicts, last }: PastAttempts): string {
  const setbacks = [charged > 0 && plural(charged, 'failed attempt'), conflicts > 0 && plural(conflicts, 'conflict')];
  const words = last && (('text' in last.body && last.body.text) || ('reason' in last.body && last.body.reason));
  return `Stuck after ${setbacks.filter(Boolean).join(' and ')}. How should it go on? ${words || ''}`.trim();
}

export function movedTargetQuestion(agent: string, target: string, commits: string[]): string {
  const what = `${agent} moved ${target} itself, to commits that have not been checked: ${listOf(commits.map(shortId))}.`;
  return `${what} Take them off ${target} and answer, so that the task goes on; or keep them, and finish it yourself.`;
}
