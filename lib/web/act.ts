// What a person can do from the live board. Each is an action that the command line also uses, bound to what was shown.
import { answer } from '../actions/ownership/answer.js';
import { reopen } from '../actions/ownership/reopen.js';
import { stop } from '../actions/ownership/stop.js';
import { note } from '../actions/tasks/note.js';
import type { BoardReplyForm } from '../generated/types.js';
import { validate } from '../generated/validators/input/board-reply-form.js';
import { approve, reject, type VerdictRequest } from '../landing/verdict.js';
import { withdrawPullRequests } from '../landing/withdraw.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { withComments } from '../model/line-comments.js';
import { assertShape, parseJson } from '../shapes.js';
import { plural, shortId } from '../views/text.js';
import { effectText } from '../views/word-text.js';
import type { ActionResult } from './shapes.js';

/** Each returns the words that confirm it. */
const ACTIONS: Record<BoardReplyForm['action'], (context: Context, form: BoardReplyForm) => Promise<string>> = {
  async approve(context, form) {
    const text = given(withComments(form.text, form.comments ?? []));
    const { submission } = (await approve(context, { ...verdictOf(form), text })).task;
    if (context.isAgent && submission?.approvals.person)
      return 'Recorded as advice, since only a person can approve it.';
    return `Approved commit ${shortId(submission?.commit ?? '')}.`;
  },
  async reject(context, form) {
    const { comments = [] } = form;
    const text = given(form.text) ?? (comments.length > 0 ? 'See the comments on lines.' : '');
    const { task } = await reject(context, { ...verdictOf(form), text, comments });
    await withdrawPullRequests(context, [task.id]);
    return comments.length > 0 ? `Sent back, with ${plural(comments.length, 'comment')}.` : 'Sent back.';
  },
  async accept(context, { task, seen, text, operation }) {
    await approve(context, { task, expect: seen, text: given(text), operation });
    return 'Accepted.';
  },
  async drop(context, { task, seen, text, operation }) {
    await reject(context, { task, expect: seen, text: given(text) ?? 'Not wanted', operation });
    return 'Dropped.';
  },
  async 'accept-goal'(context, { task, seen, text, operation }) {
    await approve(context, { task, expectOwnership: seen, text: given(text), operation });
    return 'Accepted as it is.';
  },
  async answer(context, { task, seen, text, operation }) {
    const { board } = await readSnapshot(context, { quiet: true });
    const asked = board.entry(seen);
    await answer(context, { task, text, question: asked?.type === 'block' ? asked.body.reason : seen, operation });
    return 'Answered.';
  },
  async note(context, { task, text, operation }) {
    const effect = effectText(await note(context, { task, text, operation }));
    return effect ? `Noted. ${effect}` : 'Noted.';
  },
  async stop(context, { task, text, operation }) {
    const { stopped, parts } = await stop(context, { tasks: [task], reason: given(text), operation });
    await withdrawPullRequests(context, stopped);
    if (parts.length > 0) return `Stopped, with ${plural(parts.length, 'part')}. Their work is kept.`;
    return stopped.length > 0 ? 'Stopped. Its work is kept.' : 'There was nothing to stop.';
  },
  async reopen(context, { task, seen, text, operation }) {
    await reopen(context, { task, expectOwnership: seen, reason: given(text), operation });
    return 'Reopened.';
  },
};

export async function act(context: Context, body: string): Promise<ActionResult> {
  const form: BoardReplyForm = assertShape(validate, parseJson(body, 'the reply'), 'the reply');
  const warnings: string[] = [];
  const warn = (warning: string): void => void warnings.push(warning);
  return { said: await ACTIONS[form.action]({ ...context, warn }, form), warnings };
}

/** A form that names no hold or revision is taken to have seen none, and never passes for having seen the present ones. */
function verdictOf({ task, seen, hold = null, revision = 0, operation }: BoardReplyForm): VerdictRequest {
  return { task, expect: seen, expectHold: hold, expectRevision: revision, operation };
}

function given(text: string): string | undefined {
  return text.trim() || undefined;
}
