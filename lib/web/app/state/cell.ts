import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components, and renders those that use it again when it changes. */
export class Cell<Value> {
  value: Value;
  private readonly listeners = new Set<() => void>();

  constructor(value: Value) {
    this.value = value;
  }

  set(value: Value): void {
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Returns the function that stops listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

/** The part of a cell's value that `pick` selects. The component renders again only when that part changes. */
export function useCell<Value, Part>(cell: Cell<Value>, pick: (value: Value) => Part): Part {
  const [, render] = useState({});
  const part = pick(cell.value);
  useLayoutEffect(() => {
    const check = (): void => {
      if (pick(cell.value) !== part) render({});
    };
    check();
    return cell.listen(check);
  });
  return part;
}
