// What a person can do to a task from its page.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskDetail } from '../../shapes.js';
import { Button, Outcome, Outdated } from '../parts/action.js';
import { Next } from '../parts/next.js';
import { Panel } from '../parts/page.js';
import { type ActionForm, useAction } from '../state/use-action.js';
import { useDraft } from '../state/use-draft.js';
import type { Shown } from '../state/use-shown.js';

interface Offer {
  action: ActionForm['action'];
  label: string;
  look?: 'primary' | 'danger';
  needsText?: boolean;
}

const NOTE: Offer = { action: 'note', label: 'Send note', needsText: true };
const ANSWER: Offer = { action: 'answer', label: 'Answer', look: 'primary', needsText: true };
const STOP: Offer = { action: 'stop', label: 'Stop', look: 'danger' };
const REOPEN: Offer = { action: 'reopen', label: 'Reopen' };
const ACCEPT: Offer = { action: 'accept', label: 'Accept', look: 'primary' };
const DROP: Offer = { action: 'drop', label: 'Drop', look: 'danger' };
const ACCEPT_GOAL: Offer = { action: 'accept-goal', label: 'Accept as it is' };

function offersFor({ task: { state, block, goal }, proposal, need }: TaskDetail): { hint: string; offers: Offer[] } {
  // A part of a proposal is accepted only with the whole, and a plan only once it has tasks.
  if (proposal && (!need || (goal && proposal.tasks.length === 0))) return { hint: 'Why you drop it', offers: [DROP] };
  if (proposal) return { hint: 'A comment, or why you drop it', offers: [DROP, ACCEPT] };
  if (block?.human) return { hint: 'Your answer', offers: [goal?.checks.length ? ACCEPT_GOAL : NOTE, ANSWER] };
  if (state === 'open') return { hint: 'A note for whoever takes it up', offers: [NOTE] };
  if (state === 'claimed' || state === 'waiting')
    return { hint: 'A note for its agent, or why you stop it', offers: [NOTE, STOP] };
  return { hint: 'A note, or why you reopen it', offers: [NOTE, REOPEN] };
}

export function Actions({ view: { shown, changes, showLatest } }: { view: Shown<TaskDetail> }): VNode {
  const { row, task, ownership, proposal } = shown;
  const [text, saveText] = useDraft(`reply ${row.uid}`, '');
  const action = useAction();
  const { hint, offers } = offersFor(shown);
  // A button under the pointer keeps its meaning. If the task moves on meanwhile, the button only turns off, until
  // the pointer leaves or the person types.
  const [pointedAt, setPointedAt] = useState<{ offers: Offer[]; seen: string }>();
  const seen = proposal?.version ?? ownership;
  const isOff = (offer: Offer): boolean =>
    action.isBusy ||
    changes.length > 0 ||
    !offers.includes(offer) ||
    (offer !== NOTE && offer !== STOP && pointedAt !== undefined && pointedAt.seen !== seen) ||
    (offer.needsText === true && !text.trim());
  const press = (offer: Offer): void =>
    action.send({ action: offer.action, task: row.uid, seen, text }, () => saveText(''));
  const usual = offers.findLast(({ needsText }) => needsText);
  return (
    <Panel heading={proposal ? 'Your decision' : task.block?.human ? 'Your answer' : 'Steer it'}>
      <div class="inside">
        <textarea
          rows={4}
          dir="auto"
          aria-label={hint}
          placeholder={hint}
          value={text}
          onInput={({ currentTarget }) => {
            saveText(currentTarget.value);
            setPointedAt(undefined);
          }}
          onKeyDown={({ key, ctrlKey, metaKey }) => {
            if (key === 'Enter' && (ctrlKey || metaKey) && usual && !isOff(usual)) press(usual);
          }}
        />
        <div
          class="buttons even"
          onPointerEnter={({ pointerType }) => pointerType === 'mouse' && setPointedAt({ offers, seen })}
          onPointerLeave={() => setPointedAt(undefined)}
        >
          {(pointedAt?.offers ?? offers).map((offer) => (
            <Button key={offer.action} look={offer.look} isOff={isOff(offer)} onPress={() => press(offer)}>
              {offer.label}
            </Button>
          ))}
        </div>
        <Outdated changes={changes} onShow={showLatest} />
        <Outcome action={action} />
        <Next row={row} task={task} />
      </div>
    </Panel>
  );
}
