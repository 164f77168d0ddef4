// A submission's own page. It stays as it was opened, and the verdict is bound to that.
import type { VNode } from 'preact';
import { plural } from '../../../views/text.js';
import type { Change, Range, Review } from '../../shapes.js';
import { ChangeView } from '../diff/change.js';
import { type Commenting, commentingOn, type DraftComment } from '../diff/comments.js';
import { Badge } from '../parts/badge.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Background, Checks, Held, LastRound } from '../review/background.js';
import { Destination, Landed } from '../review/landing.js';
import { Verdict } from '../review/verdict.js';
import { href, type Route } from '../state/route.js';
import { useData } from '../state/use-data.js';
import { useDraft } from '../state/use-draft.js';
import { type Shown, useShown } from '../state/use-shown.js';

export function ReviewPage({ id: name, query }: Route): VNode {
  return (
    <Loaded loading={useData('review', { name })} what="this submission" isPage>
      {(latest) => <Submission latest={latest} wantsSince={query.show === 'since'} />}
    </Loaded>
  );
}

function Submission({ latest, wantsSince }: { latest: Review; wantsSince: boolean }): VNode {
  const view = useShown(latest, changesBetween);
  const since = wantsSince ? (view.shown.previous?.diff ?? null) : null;
  // No verdict is offered until every file of the change has been named.
  return (
    <Loaded loading={useData('change', view.shown.diff, 'never')} what="the change" isPage>
      {(change) => <Sheet latest={latest} view={view} change={change} since={since} />}
    </Loaded>
  );
}

function changesBetween(shown: Review, latest: Review): string[] {
  const { needed } = latest.approvals;
  if (latest.task.submission?.id !== shown.task.submission?.id) return ['it was submitted again'];
  return [
    latest.task.revision !== shown.task.revision && 'the task was edited',
    latest.hold !== shown.hold && 'it is held for a new reason',
    needed > shown.approvals.needed && `it now needs ${plural(needed, 'approval')}`,
  ].filter((change) => change !== false);
}

interface SheetProps {
  latest: Review;
  view: Shown<Review>;
  change: Change;
  /** Set while the change since the last round is shown in place of the whole. */
  since: Range | null;
}

function Sheet({ latest, view, change, since }: SheetProps): VNode {
  const { shown } = view;
  const { id: name, uid, title, submission } = shown.task;
  const [comments, saveComments] = useDraft<DraftComment[]>(`comments ${uid}`, []);
  const commenting = commentingOn(submission?.id ?? '', comments, saveComments);
  const trail = [
    { label: 'Tasks', href: href('tasks') },
    { label: name, href: href('task', name) },
  ];
  // What is judged stays as it was shown, but what has become of it is kept current.
  const { task } = latest.task.submission?.id === submission?.id ? latest : shown;
  const below = <Destination task={task} />;
  const status = <Badge tone={latest.row.tone}>{latest.row.status}</Badge>;
  return (
    <Page title={title} tab={`Review ${name}: ${title}`} trail={trail} beside={status} below={below}>
      <div class="columns">
        <div class="stack">
          {task.landed ? <Landed landed={task.landed} /> : <Held review={shown} isHeld={task.stage === 'review'} />}
          <Background review={shown} />
          <LastRound review={shown} />
          <Checks review={shown} />
          {shown.previous?.diff && (
            <nav class="tabs" aria-label="Which change">
              <a href={href('review', name)} aria-current={since ? undefined : 'true'}>
                The whole change
              </a>
              <a href={href('review', name, { show: 'since' })} aria-current={since ? 'true' : undefined}>
                Since the last round
              </a>
            </nav>
          )}
          {since ? (
            <SinceLastRound range={since} commenting={commenting} />
          ) : (
            <ChangeView heading="Files changed" change={change} commenting={commenting} />
          )}
        </div>
        <aside class="stack pinned" aria-label="Verdict">
          <Verdict latest={latest} view={view} comments={comments} saveComments={saveComments} />
        </aside>
      </div>
    </Page>
  );
}

function SinceLastRound({ range, commenting }: { range: Range; commenting: Commenting }): VNode {
  return (
    <Loaded loading={useData('change', range, 'never')} what="the change since the last round">
      {(change) => (
        <ChangeView heading="Changed since the last round" change={change} commenting={commenting} isBetweenRounds />
      )}
    </Loaded>
  );
}
