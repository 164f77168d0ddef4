// What follows from a check of a goal. Pure.
import type { Gap } from '../../generated/types.js';
import { checksIn } from '../../model/goals.js';
import type { Entry } from '../../model/state.js';
import { lines, oneLine, plural } from '../../views/text.js';

/** What the validator's reply came to. `unclear` says why it is of no use. */
export type Finding = { gaps: Gap[] } | { question: string } | { unclear: string };

export type Outcome =
  | { next: 'done' }
  | { next: 'add-tasks'; gaps: Gap[] }
  | { next: 'check-again'; reason: string }
  | { next: 'ask'; question: string };

/** How often gaps become tasks before a person is asked. */
export const MOST_ROUNDS = 2;
/** Checks in a row that may end with no clear reply. */
export const MOST_UNCLEAR = 2;

/** The counts begin anew with each answer, as a person has then looked at the goal. */
export function outcomeOf(finding: Finding, goal: string, history: Entry[]): Outcome {
  const checks = checksIn(history.slice(history.findLastIndex(({ type }) => type === 'reopen') + 1));
  const choices = `Answer to have it checked again and go on, or take it as it is with 'git handoff review ${goal} --approve'.`;
  if ('question' in finding) return { next: 'ask', question: lines(finding.question, choices) };
  if ('unclear' in finding) {
    const inARow = checks.length - checks.findLastIndex(({ verdict }) => verdict !== 'unclear');
    if (inARow < MOST_UNCLEAR)
      return { next: 'check-again', reason: `The check gave no clear reply: ${finding.unclear}` };
    const question = `${inARow} checks of the goal gave no clear reply. In the last, ${finding.unclear}.`;
    return { next: 'ask', question: lines(question, choices) };
  }
  const { gaps } = finding;
  if (gaps.length === 0) return { next: 'done' };
  if (checks.filter(({ verdict }) => verdict === 'gaps').length < MOST_ROUNDS) return { next: 'add-tasks', gaps };
  const opening = `The goal still has ${plural(gaps.length, 'gap')} after ${MOST_ROUNDS} rounds of mending:`;
  const items = gaps.map(({ title, body }) => `- ${oneLine(title)}${body ? `: ${oneLine(body, 2000)}` : ''}`);
  return { next: 'ask', question: lines(opening, ...items, choices) };
}
