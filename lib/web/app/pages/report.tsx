// The output of a command, and the runs that printed it.
import type { VNode } from 'preact';
import { shortId } from '../../../views/text.js';
import { Badge, Mark } from '../parts/badge.js';
import { Loaded } from '../parts/loaded.js';
import { Page, Panel } from '../parts/page.js';
import { When } from '../parts/text.js';
import { href, type Route } from '../state/route.js';
import { useData } from '../state/use-data.js';

export function ReportPage({ id: sha256, query }: Route): VNode {
  return (
    <Loaded loading={useData('report', { sha256 }, 'never')} what="this report" isPage>
      {({ size, text, runs }) => {
        const run = runs.findLast(({ task }) => task === query.task) ?? runs.at(-1);
        const trail = [{ label: 'Tasks', href: href('tasks') }];
        if (run) trail.push({ label: run.task, href: href('task', run.task) });
        const below = (
          <p>
            {size}. For its exact bytes, run <code>git handoff cat {shortId(sha256)}</code>.
          </p>
        );
        return (
          <Page title={`Output of ${run?.label ?? shortId(sha256)}`} trail={trail} below={below}>
            <div class="panel">{text ? <pre class="whole-output">{text}</pre> : <p class="empty">It is empty.</p>}</div>
            <Panel heading="The latest runs that printed it">
              <div class="divided">
                {runs.map(({ envelope, task, label, outcome, passed, time }) => (
                  <a key={envelope} class="row" href={href('task', task)} data-stop>
                    <Mark tone={passed ? 'good' : 'bad'} />
                    <span>
                      <code class="title">{label}</code> <code class="name">{task}</code>
                    </span>
                    <span class="end">
                      <Badge tone={passed ? 'good' : 'bad'}>{outcome}</Badge>
                      <When time={time} />
                    </span>
                  </a>
                ))}
              </div>
            </Panel>
            <small>
              SHA-256 <code>{sha256}</code>
            </small>
          </Page>
        );
      }}
    </Loaded>
  );
}
