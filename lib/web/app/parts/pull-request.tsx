import type { VNode } from 'preact';
import type { PullRequestView } from '../../../generated/types.js';

/** The address comes from a host, so only a web address becomes a link. The host is not told the board's own. */
export function PullRequest({ of: { number, url, detail } }: { of: PullRequestView }): VNode {
  return (
    <>
      <a href={/^https?:\/\//i.test(url) ? url : undefined} target="_blank" rel="noreferrer">
        #{number}
      </a>{' '}
      <bdi>{detail}</bdi>
    </>
  );
}
