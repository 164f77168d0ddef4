import { useRef } from 'preact/hooks';
import type { Loading } from './use-data.js';

/** While a changed filter is being answered, the view keeps the last answer. If the new one fails, the old one goes. */
export function useLatest<Data>(loading: Loading<Data>): Loading<Data> {
  const last = useRef(loading.data);
  if (loading.data !== undefined || loading.error) last.current = loading.data;
  return { ...loading, data: last.current };
}
