import { useRef, useState } from 'preact/hooks';

export interface Shown<Data> {
  shown: Data;
  /** What has changed since, in words. Nothing may be decided on `shown` while there is any. */
  changes: string[];
  showLatest(): void;
}

/**
 * Keeps what a person is judging as it was shown, until they ask for the latest. With `follows`, it takes up each change
 * that `changesBetween` does not name.
 */
export function useShown<Data>(
  latest: Data,
  changesBetween: (shown: Data, latest: Data) => string[],
  { follows = false } = {},
): Shown<Data> {
  const shown = useRef(latest);
  const [, render] = useState({});
  const changes = changesBetween(shown.current, latest);
  if (follows && changes.length === 0) shown.current = latest;
  const showLatest = (): void => {
    shown.current = latest;
    render({});
  };
  return { shown: shown.current, changes, showLatest };
}
