// Approving a submission, or sending it back. All that can change comes below the buttons, so they never move.
import type { VNode } from 'preact';
import { plural } from '../../../views/text.js';
import type { Review } from '../../shapes.js';
import { type DraftComment, toSend, unsent } from '../diff/comments.js';
import { Button, Outcome, Outdated } from '../parts/action.js';
import { Next } from '../parts/next.js';
import { Panel } from '../parts/page.js';
import { PullRequest } from '../parts/pull-request.js';
import { Facts } from '../parts/text.js';
import { href } from '../state/route.js';
import { useAction } from '../state/use-action.js';
import { type SaveDraft, useDraft } from '../state/use-draft.js';
import type { Shown } from '../state/use-shown.js';
import { commentText } from './background.js';

interface Props {
  latest: Review;
  view: Shown<Review>;
  comments: DraftComment[];
  saveComments: SaveDraft<DraftComment[]>;
}

export function Verdict({ latest, view: { shown, changes, showLatest }, comments, saveComments }: Props): VNode {
  const { uid, revision, submission } = shown.task;
  const seen = submission?.id ?? '';
  const [text, saveText] = useDraft(`verdict ${uid}`, '');
  const written = toSend(comments, seen);
  const current = comments.filter((comment) => comment.submission === seen);
  const { stage } = latest.task;
  const { needed, by } = latest.approvals;
  const isOpen = stage === 'review' || stage === 'queued' || stage === 'pull-request';
  const action = useAction<'approve' | 'reject'>({
    formFor: (verdict) => ({ action: verdict, task: uid, seen, hold: shown.hold, revision, text, comments: written }),
    allows: (verdict) =>
      isOpen &&
      latest.part !== 'author' &&
      (verdict === 'approve'
        ? latest.part !== 'approver' && !latest.row.obstacle?.goesBack
        : text.trim() !== '' || written.length > 0),
    isOutdated: changes.length > 0,
    onSent(form) {
      saveText((draft) => (draft === form.text ? '' : draft));
      saveComments((drafts) => unsent(drafts, form.seen, form.comments ?? []));
    },
  });
  const remark = [
    latest.part === 'author' && 'It is your own work, so someone else must review it.',
    stage === 'landed' && action.result && 'It has landed.',
    !isOpen && !action.result && `It takes no verdict now: it is ${latest.row.status}.`,
    isOpen && latest.part === 'approver' && !action.result && 'You have approved it.',
  ].find(Boolean);
  return (
    <Panel heading="Your verdict">
      <div class="inside">
        <textarea
          rows={4}
          dir="auto"
          aria-label="Comment, or why it goes back"
          placeholder="A comment, or why it goes back. To comment on a line, click its number."
          value={text}
          onInput={({ currentTarget }) => saveText(() => currentTarget.value)}
        />
        <div class="buttons even">
          <Button isOff={action.isOff('reject')} look="danger" onPress={() => action.press('reject')}>
            Send back
          </Button>
          <Button isOff={action.isOff('approve')} look="primary" onPress={() => action.press('approve')}>
            Approve
          </Button>
        </div>
        <Outdated changes={changes} onShow={showLatest} />
        <Outcome action={action} />
        {remark && <p>{remark}</p>}
        <Next row={latest.row} task={latest.task} approvals={latest.approvals} />
        {written.length > 0 && (
          <div class="points">
            <h3>{plural(written.length, 'comment')} to send</h3>
            <ul class="pending">
              {written.map((comment, index) => (
                <li key={index}>
                  <bdi>{commentText(comment)}</bdi>
                </li>
              ))}
            </ul>
            {current.length < comments.length && (
              <button type="button" class="link" onClick={() => saveComments(() => current)}>
                Discard those on an earlier round
              </button>
            )}
          </div>
        )}
        <Facts
          facts={[
            [
              'Approvals',
              needed + by.length === 0
                ? 'None needed'
                : `${by.length} of ${needed}${by.length > 0 ? `, by ${by.join(', ')}` : ''}`,
            ],
            ['Pull request', latest.task.pullRequest && <PullRequest of={latest.task.pullRequest} />],
          ]}
        />
        {action.result && <a href={href('')}>Back to the report</a>}
      </div>
    </Panel>
  );
}
