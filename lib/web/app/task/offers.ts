// Which actions a task's page offers.
import type { TaskDetail } from '../../shapes.js';
import type { ActionForm } from '../state/use-action.js';

export interface Offer {
  action: ActionForm['action'];
  label: string;
  look?: 'primary' | 'danger';
  needsText?: boolean;
  /** It means the same however the task has moved on, as long as it is offered. */
  isTimeless?: boolean;
}

export const NOTE: Offer = { action: 'note', label: 'Send note', needsText: true, isTimeless: true };
const ANSWER: Offer = { action: 'answer', label: 'Answer', look: 'primary', needsText: true };
const STOP: Offer = { action: 'stop', label: 'Stop', look: 'danger', isTimeless: true };
const REOPEN: Offer = { action: 'reopen', label: 'Reopen' };
const ACCEPT: Offer = { action: 'accept', label: 'Accept', look: 'primary' };
const DROP: Offer = { action: 'drop', label: 'Drop', look: 'danger' };
const ACCEPT_GOAL: Offer = { action: 'accept-goal', label: 'Accept as it is' };

export function offersFor({ task, proposal, need }: TaskDetail): { hint: string; offers: Offer[] } {
  const { state, block, goal } = task;
  // A part of a proposal is accepted only with the whole, and a plan only once it has tasks.
  if (proposal && (!need || (goal && goal.tasks.total === 0))) return { hint: 'Why you drop it', offers: [DROP] };
  if (proposal) return { hint: 'A comment, or why you drop it', offers: [DROP, ACCEPT] };
  if (block?.human) return { hint: 'Your answer', offers: [goal?.checks.length ? ACCEPT_GOAL : NOTE, ANSWER] };
  if (state === 'open') return { hint: 'A note for whoever takes it up, or why you stop it', offers: [NOTE, STOP] };
  if (state === 'claimed' || state === 'waiting')
    return { hint: 'A note for its agent, or why you stop it', offers: [NOTE, STOP] };
  return { hint: 'A note, or why you reopen it', offers: [NOTE, REOPEN] };
}

/** The action that Ctrl+Enter takes. */
export function usualOf(offers: Offer[]): Offer | undefined {
  return offers.findLast(({ needsText }) => needsText);
}
