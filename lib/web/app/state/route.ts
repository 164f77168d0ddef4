// The address of each view, and the place on it to which Back and a reload return.
import { Cell } from './cell.js';

export interface Route {
  page: string;
  id: string;
  query: Record<string, string | undefined>;
}

type Query = Record<string, string | number | null | undefined>;

interface Place {
  top: number;
  /** The address of the link by which the view was left. */
  leftBy?: string | null;
}

export function href(page: string, id = '', query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const search = new URLSearchParams(given).toString();
  return `#/${page}${id && `/${encodeURIComponent(id)}`}${search && `?${search}`}`;
}

function readRoute(): Route {
  const [path = '', search] = location.hash.replace(/^#\/?/, '').split(/\?(.*)/s);
  const [page = '', id = ''] = path.split('/');
  return {
    page,
    id: new URLSearchParams(`id=${id}`).get('id') ?? '',
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

export const route = new Cell(readRoute());

/** False from a change of view until the new one has its data, so that the short page between saves no place. */
let hasArrived = false;
let saving: ReturnType<typeof setTimeout> | undefined;

function savePlace(leftBy: string | null | undefined = history.state?.leftBy): void {
  clearTimeout(saving);
  if (hasArrived) history.replaceState({ top: scrollY, leftBy } satisfies Place, '');
}

/** With `replace`, Back skips the view that was shown, as suits each letter of a search. */
export function go(address: string, { replace = false } = {}): void {
  savePlace();
  history[replace ? 'replaceState' : 'pushState'](null, '', address);
  route.set(readRoute());
}

export function leave(): void {
  clearTimeout(saving);
  hasArrived = false;
}

/** Scrolls to where the view was left, or to its top, and puts the keyboard there. Someone who is typing keeps the focus. */
export function arrive(heading: HTMLElement | null): void {
  const place: Place = history.state ?? { top: 0 };
  const link = place.leftBy && document.querySelector<HTMLElement>(`main a[href="${CSS.escape(place.leftBy)}"]`);
  if (!(document.activeElement instanceof HTMLInputElement)) (link || heading)?.focus({ preventScroll: true });
  scrollTo(0, place.top);
  hasArrived = true;
}

export function followAddress(): void {
  history.scrollRestoration = 'manual';
  addEventListener('popstate', () => {
    clearTimeout(saving);
    route.set(readRoute());
  });
  addEventListener('scroll', () => {
    clearTimeout(saving);
    // Browsers limit how often a page may change its history.
    saving = setTimeout(() => savePlace(), 150);
  });
  addEventListener('beforeunload', () => savePlace());
  addEventListener('click', ({ target }) => {
    const link = target instanceof Element && target.closest('a[href^="#"]');
    if (link) savePlace(link.getAttribute('href'));
  });
}
