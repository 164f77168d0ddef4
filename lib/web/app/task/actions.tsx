// What a person can do to a task from its page.
import type { VNode } from 'preact';
import type { TaskDetail } from '../../shapes.js';
import { Outcome, Outdated } from '../parts/action.js';
import { Next } from '../parts/next.js';
import { Panel } from '../parts/page.js';
import { useAction } from '../state/use-action.js';
import type { Shown } from '../state/use-shown.js';
import { OfferButtons } from './offer-buttons.js';
import { NOTE, type Offer, offersFor, usualOf } from './offers.js';
import { useReply } from './use-reply.js';

export function Actions({ view: { shown, changes, showLatest } }: { view: Shown<TaskDetail> }): VNode {
  const { row, task, ownership, proposal } = shown;
  const { hint, offers } = offersFor(shown);
  const reply = useReply(shown, offers);
  const { text } = reply;
  const seen = proposal?.version ?? ownership;
  const action = useAction<Offer>({
    // A note is bound only to its task, so that its repeat is the same form even if the task has moved on.
    formFor: (offer) => ({ action: offer.action, task: row.uid, seen: offer === NOTE ? row.uid : seen, text }),
    allows: (offer) => offers.includes(offer) && reply.suits(offer) && (!offer.needsText || text.trim() !== ''),
    isOutdated: changes.length > 0,
    onSent: (form) => reply.clear(form.text),
  });
  const usual = usualOf(offers);
  return (
    <Panel heading={proposal ? 'Your decision' : task.block?.human ? 'Your answer' : 'Steer it'}>
      <div class="inside">
        <textarea
          rows={4}
          dir="auto"
          aria-label={hint}
          placeholder={hint}
          value={text}
          onInput={({ currentTarget }) => reply.write(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => {
            if (key === 'Enter' && (ctrlKey || metaKey) && usual) action.press(usual);
          }}
        />
        <OfferButtons offers={offers} seen={seen} action={action} />
        <Outdated changes={changes} onShow={showLatest} />
        {reply.isStale && !action.isBusy && changes.length === 0 && <StaleReply detail={shown} onAdopt={reply.adopt} />}
        <Outcome action={action} />
        <Next row={row} task={task} />
      </div>
    </Panel>
  );
}

function StaleReply({ detail: { row, task }, onAdopt }: { detail: TaskDetail; onAdopt(): void }): VNode {
  return (
    <div class="callout attention" role="alert">
      <p>
        <strong>This has changed since you began to type:</strong>{' '}
        {task.block?.human ? 'it asks you a new question' : `its status is now “${row.status}”`}.
      </p>
      <button type="button" onClick={onAdopt}>
        {task.block?.human ? 'Make my text the answer' : 'Go on with my text'}
      </button>
    </div>
  );
}
