// The keys that work on every view.
import { go, href } from './route.js';

const KEYS: Record<string, () => void> = {
  '/': () => document.querySelector<HTMLInputElement>('#search')?.select(),
  j: () => step(1),
  k: () => step(-1),
  Escape: () => go(href('')),
};

/** Moves the focus to the next or the previous row or file. */
function step(direction: 1 | -1): void {
  const from = document.activeElement ?? document.body;
  const side = direction === 1 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const stops = [...document.querySelectorAll<HTMLElement>('main [data-stop]')];
  const beyond = stops.filter((stop) => from.compareDocumentPosition(stop) & side);
  beyond.at(direction === 1 ? 0 : -1)?.focus();
}

export function listenForKeys(): void {
  addEventListener('keydown', (event) => {
    const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
    if (ctrlKey || metaKey || altKey || isComposing) return;
    if (target instanceof HTMLElement && target.matches('input, textarea, select')) {
      if (key === 'Escape') target.blur();
    } else if (Object.hasOwn(KEYS, key)) {
      event.preventDefault();
      KEYS[key]?.();
    }
  });
}
