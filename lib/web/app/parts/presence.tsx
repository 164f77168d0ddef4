// Whether what the page shows is current.
import type { VNode } from 'preact';
import { boot } from '../state/boot.js';
import { useCell } from '../state/cell.js';
import { askNow, connection } from '../state/connection.js';
import { dateText } from './text.js';

export function Presence(): VNode {
  const { status, pulse } = useCell(connection, (value) => value);
  const [tone, text] =
    boot.kind === 'export'
      ? ['plain', `As of ${dateText(boot.madeAt)}`]
      : status !== 'connected'
        ? ['bad', 'Not connected']
        : pulse?.remote?.problem
          ? ['attention', 'Not in sync']
          : ['good', `Live, as ${pulse?.agent}`];
  return (
    <div class={`presence ${tone}`}>
      <span>{text}</span>
    </div>
  );
}

/** It lies over the foot of the window, so it cannot scroll away, and moves nothing. */
export function Outage(): VNode | null {
  const { status, pulse, heardAt } = useCell(connection, (value) => value);
  if (status === 'connected') {
    if (!pulse?.remote?.problem) return null;
    const { name, problem, lastSync } = pulse.remote;
    return (
      <div class="outage attention" role="alert">
        <p>
          <strong>Not in sync with {name}.</strong> You see what this clone knew
          {lastSync ? ` on ${dateText(lastSync)}` : ' last'}, and the board keeps trying. The cause: {problem}
        </p>
      </div>
    );
  }
  return (
    <div class="outage" role="alert">
      {status === 'lost' ? (
        <p>
          <strong>Not connected since {dateText(heardAt)}.</strong> Start <code>git handoff board --serve</code> again,
          and this page will reconnect. Your drafts are kept.
        </p>
      ) : (
        <p>
          <strong>The board no longer accepts this address.</strong> Open the one that{' '}
          <code>git handoff board --serve</code> printed. Your drafts are kept.
        </p>
      )}
      <button type="button" onClick={askNow}>
        Try now
      </button>
    </div>
  );
}
