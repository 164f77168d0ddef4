// What a person has typed and not yet sent. The browser keeps it through a reload and a restart, and shares it between tabs.
import { useLayoutEffect, useState } from 'preact/hooks';
import { boot } from './boot.js';

/** Setting the draft to `empty` removes it. Where the browser keeps nothing, it lasts as long as the view. */
export function useDraft<Value>(name: string, empty: Value): [Value, (value: Value) => void] {
  const key = `git-handoff ${boot.store} ${name}`;
  const read = (): Value => {
    try {
      return JSON.parse(localStorage.getItem(key) ?? 'null') ?? empty;
    } catch {
      return empty;
    }
  };
  const [value, setValue] = useState(read);
  useLayoutEffect(() => {
    const onStorage = (event: StorageEvent): void => {
      if (event.key === key) setValue(read());
    };
    addEventListener('storage', onStorage);
    return () => removeEventListener('storage', onStorage);
  }, [key]);
  const save = (next: Value): void => {
    setValue(next);
    const text = JSON.stringify(next);
    try {
      if (text === JSON.stringify(empty)) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
    } catch {
      // The browser's storage is full or turned off.
    }
  };
  return [value, save];
}
