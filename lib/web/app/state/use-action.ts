// Sends what a person has decided, and remembers how that went.
import { useRef, useState } from 'preact/hooks';
import type { BoardReplyForm } from '../../../generated/types.js';
import type { ActionResult } from '../../shapes.js';
import { askNow } from './connection.js';
import { asRequestError, type RequestError, request } from './server.js';

export type ActionForm = Omit<BoardReplyForm, 'operation'>;

export interface Action {
  isBusy: boolean;
  result?: ActionResult;
  error?: RequestError;
  /** `onDone` is called only if the server took it. */
  send(form: ActionForm, onDone?: () => void): void;
  /** Sends again what failed. */
  retry(): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Pick<Action, 'isBusy' | 'result' | 'error'>>({ isBusy: false });
  const last = useRef<{ form: ActionForm; operation: string; onDone?: () => void } | null>(null);
  const isSending = useRef(false);

  const send = async (form: ActionForm, onDone?: () => void): Promise<void> => {
    if (isSending.current) return;
    // The same form keeps its operation id until it succeeds, so one whose reply was lost does not happen twice.
    const repeated = JSON.stringify(last.current?.form) === JSON.stringify(form) ? last.current : null;
    const operation = repeated?.operation ?? crypto.randomUUID();
    last.current = { form, operation, onDone };
    isSending.current = true;
    setState({ isBusy: true });
    try {
      const result = await request<ActionResult>('act', { body: { ...form, operation } });
      last.current = null;
      onDone?.();
      setState({ isBusy: false, result });
    } catch (thrown) {
      setState({ isBusy: false, error: asRequestError(thrown) });
    }
    isSending.current = false;
    askNow();
  };
  const retry = (): void => {
    if (last.current) void send(last.current.form, last.current.onDone);
  };
  return { ...state, send, retry };
}
