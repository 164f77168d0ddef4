// What a person has typed and not yet sent. The browser keeps it through a reload and a restart, and shares it between tabs.
import { boot } from './boot.js';
import { Cell, useCell } from './cell.js';

/** `revise` is given the draft as it is by then, so a reply that comes late cannot undo what was typed meanwhile. */
export type SaveDraft<Value> = (revise: (draft: Value) => Value) => void;

/** The drafts that this tab has shown, by key. They outlive their view, as a request may. */
const drafts = new Map<string, Cell<unknown>>();

addEventListener('storage', ({ key }) => key && drafts.get(key)?.set(read(key)));

/** Setting the draft to `empty` removes it. Where the browser keeps nothing, it lasts until a reload. */
export function useDraft<Value>(name: string, empty: Value): [Value, SaveDraft<Value>] {
  const key = `git-handoff ${boot.store} ${name}`;
  const cell = (drafts.get(key) ?? new Cell(read(key))) as Cell<Value | null>;
  drafts.set(key, cell);
  const save: SaveDraft<Value> = (revise) => {
    const next = revise(cell.value ?? empty);
    cell.set(next);
    const text = JSON.stringify(next);
    try {
      if (text === JSON.stringify(empty)) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
    } catch {
      // The browser's storage is full or turned off.
    }
  };
  return [useCell(cell, (value) => value) ?? empty, save];
}

function read(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? 'null');
  } catch {
    return null;
  }
}
