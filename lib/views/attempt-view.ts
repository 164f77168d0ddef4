// Each start of an agent on a task, with its cost and with what became of its work.

import type { AttemptView, UsageAnnotation } from '../generated/types.js';
import { workIn } from '../model/attempts.js';
import { latestGround } from '../model/stack.js';
import type { Entry } from '../model/state.js';
import { table } from './table.js';
import { dollars, formatDuration, oneLine, relativeTime, shortId } from './text.js';

type Fate = Pick<AttemptView, 'outcome' | 'text' | 'evidence'>;

/** The attempts in a task's history, oldest first. `history` must leave out what was set aside. */
export function attemptsIn(history: Entry[]): AttemptView[] {
  const starts = startsIn(history);
  return starts.map(({ record, usage, from }, index) => {
    const until = starts.slice(index + 1).find((later) => later.usage.role === usage.role)?.from ?? history.length;
    const during = history.slice(from, until);
    const { under, ...used } = usage;
    const { id, author } = record;
    const view = { ...used, envelope: id, key: author.key, commit: null, base: null, ...endingOnly(usage) };
    if (usage.role === 'worker') return { ...view, ...workersResult(during, usage, history.slice(0, until)) };
    return usage.role === 'reviewer' ? { ...view, ...reviewersResult(history, during, usage) } : view;
  });
}

interface Start {
  record: Entry;
  usage: UsageAnnotation;
  /** The index in the history of the first entry that can be this start's doing. */
  from: number;
}

/** A record is written when its agent has ended, and so comes after whatever the agent wrote itself. */
function startsIn(history: Entry[]): Start[] {
  const starts: Start[] = [];
  for (const [index, record] of history.entries()) {
    const usage = record.annotations?.usage;
    if (!usage) continue;
    // Several attempts can share a claim, so only the time tells where each begins.
    const claimed = history.findIndex(({ id }) => id === usage.under);
    const first = history.findIndex(({ time }, at) => at > claimed && time >= usage.startedAt);
    starts.push({ record, usage, from: first < 0 ? index : Math.min(first, index) });
  }
  return starts.sort((one, other) => one.from - other.from);
}

function endingOnly({ ending }: UsageAnnotation): Fate {
  return { outcome: ending, text: null, evidence: null };
}

function workersResult(during: Entry[], usage: UsageAnnotation, soFar: Entry[]): Partial<AttemptView> {
  const submission = during.findLast(({ annotations }) => annotations?.submission)?.annotations?.submission;
  const saved = during.flatMap((entry) => workIn(entry) ?? []).at(-1);
  return {
    commit: submission?.commit ?? saved ?? null,
    base: submission?.base ?? latestGround(soFar)?.tip ?? null,
    ...during.flatMap((entry) => fateIn(entry, usage) ?? []).at(-1),
  };
}

function fateIn(entry: Entry, { agent }: UsageAnnotation): Fate | undefined {
  const { attempt, submission, returned, landing, stuck } = entry.annotations ?? {};
  const text = wordsOf(entry);
  if (landing) return { outcome: 'landed', text, evidence: null };
  if (returned) return { outcome: returned.why, text, evidence: returned.evidence };
  if (submission) return { outcome: 'submitted', text: submission.result, evidence: null };
  if (attempt && attempt.outcome !== 'no-verdict')
    return { outcome: attempt.outcome, text, evidence: attempt.evidence };
  const isQuestion = entry.type === 'block' && entry.body.human && !stuck && entry.author.agent === agent;
  return isQuestion ? { outcome: 'asked', text, evidence: null } : undefined;
}

function reviewersResult(history: Entry[], during: Entry[], { agent, under }: UsageAnnotation): Partial<AttemptView> {
  const submission = history.find(({ id }) => id === under)?.annotations?.submission;
  const verdicts = during.filter(({ author }) => author.agent === agent).flatMap((entry) => verdictIn(entry) ?? []);
  return { commit: submission?.commit ?? null, base: submission?.base ?? null, ...verdicts[0] };
}

function verdictIn(entry: Entry): Fate | undefined {
  const { approval, advice, returned, attempt } = entry.annotations ?? {};
  const text = wordsOf(entry);
  if (approval || advice) return { outcome: 'approved', text, evidence: null };
  if (returned?.why === 'rejected') return { outcome: 'rejected', text, evidence: null };
  return attempt?.outcome === 'no-verdict' ? { outcome: 'no-verdict', text, evidence: null } : undefined;
}

function wordsOf({ body }: Entry): string | null {
  if ('text' in body) return body.text;
  return ('result' in body && body.result) || ('reason' in body && body.reason) || null;
}

export function attemptTable(attempts: AttemptView[], now: Date, indent: string): string {
  const rows = attempts.map(({ startedAt, role, agent, durationMs, costUsd, outcome, commit }) => [
    Number.isNaN(Date.parse(startedAt)) ? '' : relativeTime(startedAt, now),
    role,
    oneLine(agent, 40),
    formatDuration(durationMs),
    costUsd === null ? '-' : dollars(costUsd),
    outcome,
    commit ? shortId(commit) : '',
  ]);
  return table(rows, indent);
}

/** The text of the note that holds a record, for `log` and for programs that know no annotations. */
export function usageText({ agent, role, durationMs, costUsd, ending }: UsageAnnotation): string {
  const cost = costUsd === null ? '' : `, ${dollars(costUsd)}`;
  return `${agent} as ${role}: ${ending} after ${formatDuration(durationMs)}${cost}`;
}
