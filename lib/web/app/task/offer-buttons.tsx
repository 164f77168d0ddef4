// The buttons of a task's actions.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button } from '../parts/action.js';
import type { Action } from '../state/use-action.js';
import type { Offer } from './offers.js';

interface ButtonRow {
  offers: Offer[];
  /** The state of the task for which they were offered. */
  seen: string;
}

/**
 * While the pointer is on the buttons, each keeps its place and its meaning. If the task moves on, those that no longer
 * apply turn off, and new ones come in a row below.
 */
export function OfferButtons({ offers, seen, action }: ButtonRow & { action: Action<Offer> }): VNode {
  const [isPointedAt, setPointedAt] = useState(false);
  const placed = useRef<ButtonRow[]>([]);
  const applies = (offer: Offer, row: ButtonRow): boolean => offer.isTimeless || row.seen === seen;
  const kept = isPointedAt ? placed.current : [];
  const added = offers.filter((offer) => !kept.some((row) => row.offers.includes(offer) && applies(offer, row)));
  placed.current = added.length > 0 ? [...kept, { offers: added, seen }] : kept;
  return (
    <div
      class="stack close"
      onPointerEnter={({ pointerType }) => setPointedAt(pointerType === 'mouse')}
      onPointerLeave={() => setPointedAt(false)}
    >
      {placed.current.map((row, index) => (
        <div key={index} class="buttons even">
          {row.offers.map((offer) => (
            <Button
              key={offer.action}
              look={offer.look}
              isOff={!applies(offer, row) || action.isOff(offer)}
              onPress={() => action.press(offer)}
            >
              {offer.label}
            </Button>
          ))}
        </div>
      ))}
    </div>
  );
}
