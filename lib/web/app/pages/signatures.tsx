import type { VNode } from 'preact';
import { Badge, Mark } from '../parts/badge.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { useData } from '../state/use-data.js';

export function SignaturesPage(): VNode {
  return (
    <Loaded loading={useData('signatures', {})} what="the keys" isPage>
      {({ store, keys }) => (
        <Page title="Signatures">
          <p>
            A key stands for a machine, and the names of agents are labels. This board is only a view of signed
            statements: <code>git handoff verify</code> checks them.
          </p>
          <ul class="panel divided">
            {keys.map(({ name, fingerprint, role }) => (
              <li key={fingerprint} class="row">
                <Mark tone={role === 'revoked' ? 'bad' : 'good'} />
                <span>
                  <bdi class="title">{name}</bdi> <code class="name">{fingerprint}</code>
                </span>
                <span class="end">
                  <Badge tone={role === 'revoked' ? 'bad' : 'plain'}>{role}</Badge>
                </span>
              </li>
            ))}
          </ul>
          <small>
            Store <code>{store}</code>
          </small>
        </Page>
      )}
    </Loaded>
  );
}
