import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { boot } from '../state/boot.js';
import { arrive, leave } from '../state/route.js';

export interface Crumb {
  label: string;
  href: string;
}

interface Props {
  title: string;
  /** The tab's title, where the heading alone would not tell it from another. */
  tab?: string;
  /** The way back, from the widest view to the nearest. */
  trail?: Crumb[];
  beside?: ComponentChildren;
  below?: ComponentChildren;
  children: ComponentChildren;
}

/** The frame of every view. It is rendered once the view has its data, and then sets the title, the scroll and the focus. */
export function Page({ title, tab = title, trail = [], beside, below, children }: Props): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    document.title = `${tab} · ${boot.project}`;
  }, [tab]);
  useLayoutEffect(() => {
    arrive(heading.current);
    return leave;
  }, []);
  return (
    <>
      <header class="heading">
        {trail.length > 0 && (
          <nav class="trail" aria-label="Way back">
            {trail.map(({ label, href }) => (
              <a key={href} href={href}>
                <bdi>{label}</bdi>
              </a>
            ))}
          </nav>
        )}
        <h1 ref={heading} tabIndex={-1}>
          <bdi>{title}</bdi>
        </h1>
        {beside && <div class="beside">{beside}</div>}
        {below && <div class="below">{below}</div>}
      </header>
      {children}
    </>
  );
}

interface PanelProps {
  heading: string;
  count?: number;
  /** At the far end of the heading, such as a link to more. */
  extra?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ heading, count, extra, children }: PanelProps): VNode {
  return (
    <section class="panel" aria-label={heading}>
      <header>
        <h2>{heading}</h2>
        {count !== undefined && <span class="count">{count.toLocaleString('en')}</span>}
        {extra && <span class="extra">{extra}</span>}
      </header>
      {children}
    </section>
  );
}
