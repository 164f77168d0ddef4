// What stands in for data that is on its way, or that did not come.
import type { ComponentChildren, VNode } from 'preact';
import { isLive } from '../state/boot.js';
import { useIsConnected } from '../state/connection.js';
import type { RequestError } from '../state/server.js';
import type { Loading } from '../state/use-data.js';
import { Page } from './page.js';

interface Props<Data> {
  loading: Loading<Data>;
  /** Completes "Cannot show". */
  what: string;
  /** The data is for a whole view, so a failure needs a heading and a title. */
  isPage?: boolean;
  children(data: Data): ComponentChildren;
}

export function Loaded<Data>({ loading: { data, error, retry }, what, isPage, children }: Props<Data>): VNode {
  const isConnected = useIsConnected();
  if (data !== undefined) {
    return (
      <>
        {children(data)}
        {error && isConnected && (
          <div class="toast">
            <Failure heading="This may be out of date" error={error} onRetry={retry} />
          </div>
        )}
      </>
    );
  }
  if (!error) return <p class="loading">Loading…</p>;
  const failure = <Failure heading={`Cannot show ${what}`} error={error} onRetry={isLive ? retry : undefined} />;
  return isPage ? <Page title="Not available">{failure}</Page> : failure;
}

interface FailureProps {
  heading: string;
  error: RequestError;
  onRetry?(): void;
}

export function Failure({ heading, error, onRetry }: FailureProps): VNode {
  return (
    <div class="callout bad" role="alert">
      <p>
        <strong>{heading}:</strong> {error.message.replace(/\.?$/, '.')}
      </p>
      {error.hint && <p class="words muted">In a terminal: {error.hint}</p>}
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
