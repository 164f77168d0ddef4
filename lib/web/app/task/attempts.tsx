// Each start of an agent on a task: how it ended, what it said and changed, and what it cost.
import type { VNode } from 'preact';
import { dollars, formatDuration } from '../../../views/text.js';
import type { Attempt, TaskDetail, Tone } from '../../shapes.js';
import { FileChange } from '../diff/file.js';
import { Badge, Mark } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Loaded } from '../parts/loaded.js';
import { Panel } from '../parts/page.js';
import { ReportText } from '../parts/report-text.js';
import { Points, When } from '../parts/text.js';
import { isLive } from '../state/boot.js';
import { useData } from '../state/use-data.js';
import { LogText } from './words.js';

/** A larger change opens file by file, so that it does not bury the rest of the page. */
const OPEN_LINES = 120;

const TONES: Record<string, Tone> = {
  landed: 'good',
  approved: 'good',
  finished: 'good',
  submitted: 'queued',
  asked: 'attention',
};

export function Attempts({ detail: { row, attempts } }: { detail: TaskDetail }): VNode | null {
  if (attempts.length === 0) return null;
  const workers = attempts.filter(({ role }) => role === 'worker');
  return (
    <Panel heading="Attempts" count={attempts.length}>
      <div class="divided">
        {attempts.toReversed().map((attempt) => {
          const { envelope, role, agent, outcome, durationMs, costUsd, startedAt } = attempt;
          const tone = TONES[outcome] ?? 'bad';
          const title = role === 'worker' ? `Attempt ${workers.indexOf(attempt) + 1}` : role;
          const summary = (
            <>
              <Mark tone={tone} />
              <span>
                <span class="title sentence">{title}</span> <bdi class="muted">{agent}</bdi>
              </span>
              <span class="end">
                {costUsd !== null && <span>{dollars(costUsd)}</span>}
                <span>{formatDuration(durationMs)}</span>
                <Badge tone={tone}>{outcome}</Badge>
                <When time={startedAt} />
              </span>
            </>
          );
          const isTelling = attempt === workers.at(-1) && row.group !== 'running' && row.group !== 'done';
          return (
            <Fold key={envelope} summary={summary} startsOpen={isTelling}>
              <Content task={row.name} title={title} attempt={attempt} />
            </Fold>
          );
        })}
      </div>
    </Panel>
  );
}

function Content({ task, title, attempt }: { task: string; title: string; attempt: Attempt }): VNode {
  const { text, report, log, commit, base, role, envelope } = attempt;
  return (
    <>
      <Points heading="How it ended" texts={[text]} />
      {report && (
        <div class="points">
          <h3>The check that failed</h3>
          <ReportText sha256={report} task={task} label={`${title}: the check that failed`} />
        </div>
      )}
      {isLive && log && (
        <div class="points">
          <h3>What the agent said</h3>
          <LogText name={task} log={log} label={`${title}: what the agent said`} />
        </div>
      )}
      {isLive && commit && role === 'worker' && (
        <div class="points">
          <h3>The task's whole change after this attempt</h3>
          <Work id={envelope} from={base ?? undefined} to={commit} />
        </div>
      )}
      {!isLive && <p class="muted">An exported file holds neither the agent's words nor its change.</p>}
    </>
  );
}

function Work({ id, from, to }: { id: string; from?: string; to: string }): VNode {
  return (
    <Loaded loading={useData('change', { from, to }, 'never')} what="the change">
      {({ range, files }) => {
        const isLarge = files.reduce((sum, { added, removed }) => sum + added + removed, 0) > OPEN_LINES;
        return (
          <div class="stack close">
            {files.length === 0 && <p>It changed no file.</p>}
            {files.map((file, index) => (
              <FileChange
                key={index}
                id={`${id}-${index}`}
                range={range}
                index={index}
                file={file}
                startsClosed={isLarge}
              />
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}
