// What the page was sent with: the keys to a live server, or all the data of an exported file.
import type { Boot } from '../../shapes.js';

export const boot: Boot = JSON.parse(document.getElementById('boot')?.textContent ?? '');

export const isLive = boot.kind === 'live';

/** The time to count ages from. An exported file describes one moment, however much later it is read. */
export function now(): Date {
  return boot.kind === 'live' ? new Date() : new Date(boot.madeAt);
}
