import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

interface Props {
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** A row that opens. Its content is rendered, and so fetched, only while it is open. */
export function Fold({ summary, startsOpen = false, children }: Props): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="row" data-stop>
        {summary}
      </summary>
      {isOpen && <div class="inside">{children}</div>}
    </details>
  );
}
