import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from '../../shapes.js';

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** Each tone has a shape of its own within a circle, so that colour is never the only sign. */
const SHAPES: Record<Tone, string> = {
  attention: 'M8 4.75v3.75M8 11.1v.15',
  active: 'M8 5v3l2 1.5',
  queued: 'M5.25 8h5.5M8.5 5.5 11 8l-2.5 2.5',
  good: 'm5.25 8.25 2 2 3.5-4.25',
  bad: 'm5.75 5.75 4.5 4.5m0-4.5-4.5 4.5',
  ready: '',
  plain: '',
};

export function Mark({ tone }: { tone: Tone }): VNode {
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6.75" />
      <path d={SHAPES[tone]} />
    </svg>
  );
}
