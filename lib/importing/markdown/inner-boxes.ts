// What the check boxes inside a task say of it.
import { type Mark, markOf } from '../plans/marks.js';
import { hasBox, isTick, type Line } from './lines.js';

export interface InnerBoxes {
  /** Some are ticked, and the rest are waived. */
  isTicked: boolean;
  /** The first that is still to do. */
  unticked: Line | undefined;
  /** The unticked ones that the plan drops, or makes optional. */
  waived: { line: Line; mark: Mark }[];
  /** All that is left is a person's to do. */
  isForPerson: boolean;
}

/** `body` is all of the task's text. Its prose may be work too, until a tick shows that the boxes keep the score. */
export function readBoxes(boxes: Line[], body: Line[]): InnerBoxes {
  const open = boxes.filter(({ item }) => !isTick(item?.box ?? '')).map((line) => ({ line, mark: markOfBox(line) }));
  const isWaived = (box: (typeof open)[number]): box is InnerBoxes['waived'][number] =>
    box.mark === 'dropped' || box.mark === 'optional';
  const owed = open.filter((box) => !isWaived(box));
  const hasTick = open.length < boxes.length;
  return {
    isTicked: hasTick && owed.length === 0,
    unticked: owed[0]?.line,
    waived: open.filter(isWaived),
    isForPerson: owed.length > 0 && owed.every(({ mark }) => mark === 'person') && (hasTick || isAllBoxes(body)),
  };
}

export function isAllBoxes(body: Line[]): boolean {
  return body.every((line) => !line.text || hasBox(line));
}

/** A plain bullet that goes on with a list of boxes, and so may be work that got no box. One such as "Note: …" is a remark. */
export function bulletAfter(lines: Line[], boxes: Line[]): Line | undefined {
  const nextOf = ({ item }: Line): Line | undefined => {
    const next = item && lines[item.end];
    const isSibling = next?.item && next.item.parent === item?.parent && lines[next.item.index - 1]?.text;
    return isSibling && !hasBox(next) && !/^[^:]{1,30}:/.test(next.item?.words ?? '') && !markOfBox(next)
      ? next
      : undefined;
  };
  return boxes.map(nextOf).find(Boolean);
}

function markOfBox({ item }: Line): Mark | undefined {
  return item?.isStarred ? 'optional' : markOf(item?.words ?? '');
}
