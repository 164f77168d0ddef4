// Sends what a person has decided, and remembers how that went.
import { useRef, useState } from 'preact/hooks';
import type { BoardReplyForm } from '../../../generated/types.js';
import type { ActionResult } from '../../shapes.js';
import { askNow } from './connection.js';
import { asRequestError, type RequestError, request } from './server.js';

export type ActionForm = Omit<BoardReplyForm, 'operation'>;

interface Screen<Name> {
  /** What the action's button would send now. */
  formFor(name: Name): ActionForm;
  /** Whether the action's button is on. */
  allows(name: Name): boolean;
  /** Nothing is sent until the person has asked for the present version. */
  isOutdated: boolean;
  /** Called only if the server took the form. The person may have typed more by then. */
  onSent(form: ActionForm): void;
}

export interface Progress {
  isBusy: boolean;
  result?: ActionResult;
  error?: RequestError;
  /** Tries the failed action again, with the words that are on screen. It is absent while that cannot be done. */
  retry?(): void;
}

export interface Action<Name> extends Progress {
  isOff(name: Name): boolean;
  /** Does nothing while the action is off. */
  press(name: Name): void;
}

export function useAction<Name>({ formFor, allows, isOutdated, onSent }: Screen<Name>): Action<Name> {
  const [state, setState] = useState<Omit<Progress, 'retry'>>({ isBusy: false });
  const last = useRef<{ name: Name; form: ActionForm; operation: string } | null>(null);
  const isSending = useRef(false);

  const send = async (name: Name, form: ActionForm): Promise<void> => {
    if (isSending.current) return;
    // The same form keeps its operation id until it succeeds, so one whose reply was lost does not happen twice.
    const operation = last.current && isSame(last.current.form, form) ? last.current.operation : crypto.randomUUID();
    last.current = { name, form, operation };
    isSending.current = true;
    setState({ isBusy: true });
    try {
      const result = await request<ActionResult>('act', { body: { ...form, operation } });
      last.current = null;
      onSent(form);
      setState({ isBusy: false, result });
    } catch (thrown) {
      setState({ isBusy: false, error: asRequestError(thrown) });
    }
    isSending.current = false;
    askNow();
  };
  const isOff = (name: Name): boolean => state.isBusy || isOutdated || !allows(name);
  const press = (name: Name): void => {
    if (!isOff(name)) void send(name, formFor(name));
  };
  const retryOf = (name: Name, failed: ActionForm): Progress['retry'] => {
    const present = formFor(name);
    // A request whose reply was lost may itself have moved the task on. Only its repeat can tell whether it arrived.
    const isRepeat = state.error?.code === 'no-answer' && isSame(wordsOf(failed), wordsOf(present));
    if (isRepeat && !isOutdated) return () => void send(name, failed);
    return !isOff(name) && present.seen === failed.seen ? () => press(name) : undefined;
  };
  const failed = state.error && last.current;
  return { ...state, isOff, press, retry: failed ? retryOf(failed.name, failed.form) : undefined };
}

function wordsOf({ text, comments }: ActionForm): unknown {
  return [text, comments];
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}
