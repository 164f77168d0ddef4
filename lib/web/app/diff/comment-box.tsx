import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { placeOf } from '../../../model/line-comments.js';
import { lineText, type Spot } from './comments.js';

interface Props {
  spot: Spot;
  text: string;
  takesFocus: boolean;
  onInput(text: string): void;
  onRemove(): void;
}

/** A comment under its line. It is kept as it is typed, and goes out with the verdict. */
export function CommentBox({ spot, text, takesFocus, onInput, onRemove }: Props): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  const remove = (): void => {
    field.current?.parentElement?.previousElementSibling?.querySelector('button')?.focus();
    onRemove();
  };
  return (
    <div class="comment">
      <textarea
        ref={field}
        rows={2}
        dir="auto"
        aria-label={`Your comment on ${placeOf(spot)}`}
        placeholder={`Comment on ${lineText(spot)}`}
        value={text}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
      />
      <small>It is sent with your verdict.</small>
      <button type="button" class="quiet" onClick={remove}>
        Remove
      </button>
    </div>
  );
}
