// All that a reviewer reads before the change itself.
import type { VNode } from 'preact';
import type { LineComment } from '../../../generated/types.js';
import { placeOf } from '../../../model/line-comments.js';
import { formatDuration, shortId } from '../../../views/text.js';
import type { Review } from '../../shapes.js';
import { Badge, Mark } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Panel } from '../parts/page.js';
import { ReportText } from '../parts/report-text.js';
import { Output, Points } from '../parts/text.js';
import { href } from '../state/route.js';

interface Props {
  review: Review;
}

export function commentText(comment: LineComment): string {
  return `${placeOf(comment)}: ${comment.text}`;
}

export function Held({ review, isHeld }: Props & { isHeld: boolean }): VNode | null {
  const { task, approvals, concerns, failedTests, builtOn } = review;
  const all = [
    ...(failedTests ? [failedTests.reason] : []),
    ...approvals.reasons,
    ...(approvals.person ? ['only a person can approve it'] : []),
    ...concerns,
  ];
  const reasons = [...new Set(all)];
  const count = reasons.length + builtOn.length;
  if (count === 0) return null;
  return (
    <section class={failedTests ? 'callout bad' : 'callout attention'}>
      <h2>{isHeld ? 'Why it is held' : 'Good to know'}</h2>
      <ul class={count > 1 ? 'bullets' : undefined}>
        {reasons.map((reason) => (
          <li key={reason} class="words sentence">
            {reason}
          </li>
        ))}
        {builtOn.map((name) => (
          <li key={name}>
            <p>
              It is built on <a href={href('task', name)}>{name}</a>, whose change is not shown here and must land first
            </p>
          </li>
        ))}
      </ul>
      {failedTests?.output && <Output label="How the target's own tests fail">{failedTests.output}</Output>}
      {failedTests && (
        <a class="aside-link" href={href('report', failedTests.report, { task: task.id })}>
          Open the output
        </a>
      )}
    </section>
  );
}

export function Background({ review: { task, context, notes, advice, questions } }: Props): VNode | null {
  const parts: [string, (string | null | undefined)[] | undefined][] = [
    ['The task', [task.body, context.goal === task.title ? null : context.goal]],
    ['Notes', notes.map(({ agent, text }) => `${agent}: ${text}`)],
    ['Result', [task.submission?.result]],
    ['Constraints', context.constraints],
    ['Decisions', context.decisions],
    ['Risks', context.risks],
    ['Questions', questions.map(({ question, answer }) => `${question}\n→ ${answer ?? 'No answer.'}`)],
    ['Advice', advice.map(({ agent, text }) => `${agent}: ${text}`)],
  ];
  if (!parts.some(([, texts]) => texts?.some(Boolean))) return null;
  return (
    <div class="panel inside">
      {parts.map(([heading, texts]) => (
        <Points key={heading} heading={heading} texts={texts} />
      ))}
    </div>
  );
}

export function LastRound({ review: { previous } }: Props): VNode | null {
  if (!previous) return null;
  const { commit, why, reason, comments = [], diff } = previous;
  return (
    <Panel heading="The last round" extra={<code class="muted">{shortId(commit)}</code>}>
      <div class="inside">
        <Points heading={`Why it came back${why ? `: ${why}` : ''}`} texts={[reason ?? 'It was withdrawn.']} />
        <Points heading="Comments" texts={comments.map(commentText)} />
        {!diff && <p class="muted">This clone does not have its commit, so the two rounds cannot be compared.</p>}
      </div>
    </Panel>
  );
}

export function Checks({ review: { task, evidence } }: Props): VNode {
  return (
    <Panel heading="Checks" count={evidence.length}>
      {evidence.length === 0 && <p class="empty">No evidence was captured.</p>}
      <div class="divided">
        {evidence.map(({ envelope, kind, label, outcome, passed, durationMs, sha256 }, index) => {
          const isReplaced = evidence.slice(index + 1).some((later) => later.kind === kind && later.label === label);
          const tone = isReplaced || kind === 'file' ? 'plain' : passed ? 'good' : 'bad';
          const summary = (
            <>
              <Mark tone={tone} />
              <code class="title">{label}</code>
              <span class="end">
                {isReplaced && <span>an earlier run</span>}
                {durationMs !== null && <span>{formatDuration(durationMs)}</span>}
                <Badge tone={tone}>{outcome}</Badge>
              </span>
            </>
          );
          return (
            <Fold key={envelope} summary={summary}>
              <ReportText sha256={sha256} task={task.id} label={`Output of ${label}`} />
            </Fold>
          );
        })}
      </div>
    </Panel>
  );
}
