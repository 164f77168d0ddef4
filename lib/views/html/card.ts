// A task in brief, for either board.
import type { Board } from '../../model/board.js';
import { Delays } from '../../model/delays.js';
import { summarize } from '../../model/indexes.js';
import { stageOf } from '../../model/stage.js';
import { hasEnded, hasExpired, type Task } from '../../model/state.js';
import { awaitedText } from '../landing-text.js';
import { type Inline, joined } from '../pages/document.js';
import { agentsOf, standingOf } from '../pages/task-page.js';
import { oneLine } from '../text.js';
import { delayText } from '../waits.js';
import { escapeHtml, inlineHtml, textHtml } from './markup.js';

const LISTED = 3;

export function involvedIn(task: Task): string[] {
  return [...agentsOf(task), task.handoff?.from, task.handoff?.to].filter((agent) => typeof agent === 'string');
}

/** `words`, such as a search's match, are quoted at the foot of the card. */
export function cardHtml(board: Board, task: Task, now: Date, words?: string): string {
  const { uid, name, state, handoff, block, definition } = task;
  const standing = state === 'open' ? awaitedBy(board, task, now) : briefStanding(task, now);
  const awaited = task.submission && stageOf(task) === 'review' && awaitedText(task.submission.gate);
  const quote = words || awaited || (state === 'waiting' ? handoff?.next : block?.reason);
  const tags = joined([{ code: name }, `P${definition.priority}`, ...definition.labels], ' · ');
  // A newline can part the values, because a label or an agent's name never holds one.
  return `<li data-agents="${escapeHtml(involvedIn(task).join('\n'))}" data-labels="${escapeHtml(definition.labels.join('\n'))}">
<a class="card ${state}" href="#task-${uid}"><b>${textHtml(oneLine(definition.title, 200))}</b>
<small>${inlineHtml(tags)}</small>${standing ? `<small>${inlineHtml(standing)}</small>` : ''}${quote ? `<q>${textHtml(oneLine(quote, 160))}</q>` : ''}</a></li>`;
}

function briefStanding(task: Task, now: Date): Inline {
  const { claim } = task;
  if (!claim || stageOf(task)) return standingOf(summarize(task));
  const expired = hasExpired(claim, now.toISOString());
  return [
    { badge: 'claimed', tone: 'claimed' },
    ' by ',
    claim.holder.agent,
    expired && [' ', { badge: 'expired', tone: 'bad' }],
  ];
}

function awaitedBy(board: Board, task: Task, now: Date): Inline {
  const { name, definition, children } = task;
  const delay = new Delays(board, now.toISOString()).on(summarize(task));
  if (delay) return delayText(name, delay);
  const awaited = board.tasks([...definition.after, ...children]).filter((other) => !hasEnded(other));
  const names = awaited
    .slice(0, LISTED)
    .map((other) => [{ code: other.name }, ' ', oneLine(other.definition.title, 40)]);
  const more = awaited.length - names.length;
  return names.length > 0 && ['Waits for ', joined(names), more > 0 && ` and ${more} more`];
}
