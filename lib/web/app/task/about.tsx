import type { VNode } from 'preact';
import { dollars, shortId } from '../../../views/text.js';
import type { TaskDetail } from '../../shapes.js';
import { Panel } from '../parts/page.js';
import { PullRequest } from '../parts/pull-request.js';
import { dateText, Facts } from '../parts/text.js';
import { href } from '../state/route.js';

export function About({ detail: { task, requires } }: { detail: TaskDetail }): VNode {
  const { claim, landed, pullRequest, branch, spec, imported, foundDuring, costUsd, deferredUntil } = task;
  const code = (text: string | null): VNode | null => (text ? <code key={text}>{text}</code> : null);
  return (
    <Panel heading="Details">
      <div class="inside">
        <Facts
          facts={[
            ['Held by', claim && <bdi>{claim.agent}</bdi>],
            [claim?.expired ? 'Expired' : 'Until', claim && dateText(claim.expiresAt)],
            ['Pull request', pullRequest && <PullRequest of={pullRequest} />],
            ['Landed', landed && code(`${shortId(landed.commit)} on ${landed.target}`)],
            ['Cost', typeof costUsd === 'number' && dollars(costUsd)],
            ['Priority', `P${task.priority}`],
            ['Requires', requires.map((text) => <div key={text}>{code(text)}</div>)],
            ['Branch', code(branch)],
            ['Spec', code(spec)],
            ['Put off until', deferredUntil && dateText(deferredUntil)],
            ['Found during', foundDuring && <a href={href('task', foundDuring.id)}>{foundDuring.id}</a>],
            ['Imported', imported && <bdi>{`from ${imported.source}, as ${imported.id}`}</bdi>],
            ['Created', dateText(task.createdAt)],
          ]}
        />
      </div>
    </Panel>
  );
}
