// Times, people's words, programs' output and lists of facts.
import type { ComponentChildren, VNode } from 'preact';
import { relativeTime } from '../../../views/text.js';
import { isLive, now } from '../state/boot.js';

const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 24 * 60 * MINUTE_MS;

export function dateText(time: string | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

/** An age while it is recent, and otherwise a date. An exported file gives only dates, as it may be read much later. */
export function When({ time }: { time: string }): VNode {
  const distance = Math.abs(now().getTime() - Date.parse(time));
  const age = (): string => (distance < MINUTE_MS ? 'just now' : relativeTime(time, now()));
  const date = (): string =>
    new Date(time).toLocaleString(
      undefined,
      distance < WEEK_MS
        ? { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' }
        : { dateStyle: 'medium' },
    );
  return (
    <time dateTime={time} title={time}>
      {isLive && distance < WEEK_MS ? age() : date()}
    </time>
  );
}

/** Someone's words, with their line breaks. */
export function Words({ children }: { children: string }): VNode {
  return <p class="words">{children}</p>;
}

/** What a program printed. It opens at its end, which is where a failure or the latest word is, and stays there as it grows. */
export function Output({ children, label }: { children: string; label: string }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="output" tabIndex={0} aria-label={label}>
      <pre>{children}</pre>
    </section>
  );
}

export type Fact = [name: string, value: ComponentChildren];

/** Those with no value are left out. */
export function Facts({ facts }: { facts: Fact[] }): VNode {
  const given = facts.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return (
    <dl class="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A heading over some texts, or nothing if there are none. */
export function Points({
  heading,
  texts = [],
}: {
  heading: string;
  texts?: (string | null | undefined)[];
}): VNode | null {
  const given = texts.filter((text): text is string => Boolean(text?.trim()));
  if (given.length === 0) return null;
  return (
    <div class="points">
      <h3>{heading}</h3>
      <ul class={given.length > 1 ? 'bullets' : undefined}>
        {given.map((text, index) => (
          <li key={index} class="words">
            {text}
          </li>
        ))}
      </ul>
    </div>
  );
}
