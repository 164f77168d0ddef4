// How a view gets its data, and keeps it fresh.
import { useLayoutEffect, useState } from 'preact/hooks';
import type { DataOf, ParamsOf, Resource } from '../../shapes.js';
import { boot } from './boot.js';
import { type Connection, connection } from './connection.js';
import { readExport } from './exported.js';
import { asRequestError, type RequestError, request } from './server.js';

export interface Loading<Data> {
  /** Always the answer to the present question, never to an earlier one. */
  data?: Data;
  /** With `data`, it is the latest refresh that failed. */
  error?: RequestError;
  retry(): void;
}

/** When to ask again: as the store changes, each second, or never, for what is named by its content. */
type Refresh = 'changes' | 'always' | 'never';

const STAMPS: Record<Refresh, (connection: Connection) => unknown> = {
  changes: ({ pulse }) => pulse?.version,
  always: ({ heardAt }) => heardAt,
  never: () => null,
};

export function useData<Name extends Resource>(
  name: Name,
  params: ParamsOf<Name>,
  refresh: Refresh = 'changes',
): Loading<DataOf<Name>> {
  const given = Object.entries(params).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const path = `data/${name}?${new URLSearchParams(given)}`;
  const [answer, setAnswer] = useState<{ path: string; data?: DataOf<Name>; error?: RequestError }>({ path });
  const [tries, setTries] = useState(0);

  useLayoutEffect(() => {
    let isWanted = true;
    let isAsking = false;
    let stamp: unknown;
    const ask = async (): Promise<void> => {
      isAsking = true;
      stamp = STAMPS[refresh](connection.value);
      try {
        const data = await (boot.kind === 'live' ? request<DataOf<Name>>(path) : readExport(boot, name, params));
        if (isWanted) setAnswer({ path, data });
      } catch (thrown) {
        const error = asRequestError(thrown);
        if (isWanted) setAnswer((last) => ({ path, data: last.path === path ? last.data : undefined, error }));
      }
      isAsking = false;
    };
    void ask();
    const stopListening = connection.listen(() => {
      // What failed while the server was away is asked again as soon as it is back.
      if (connection.value.status !== 'connected') stamp = undefined;
      else if (!isAsking && stamp !== STAMPS[refresh](connection.value)) void ask();
    });
    return () => {
      isWanted = false;
      stopListening();
    };
  }, [path, refresh, tries]);

  const retry = (): void => {
    setAnswer((last) => ({ ...last, error: undefined }));
    setTries(tries + 1);
  };
  return answer.path === path ? { data: answer.data, error: answer.error, retry } : { retry };
}
