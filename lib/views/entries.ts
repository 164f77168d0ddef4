// Envelopes in words.
import type { EntryView, EvidenceView } from '../generated/types.js';
import type { Board } from '../model/board.js';
import { commandText } from '../model/command-line.js';
import { passed } from '../model/rules/evidence.js';
import { scanExitStatus } from '../model/scan.js';
import { type Entry, type EntryOf, type Observation, taskOf } from '../model/state.js';
import { oneLine, plural, shortId } from './text.js';

export type EvidenceEntry = EntryOf<'capture' | 'scan'>;

export function isEvidence(entry: Entry): entry is EvidenceEntry {
  return entry.type === 'capture' || entry.type === 'scan';
}

/** The name of the task that an entry is about. A task whose creation was set aside has only its identity. */
export function taskNameOf(board: Board, entry: Entry): string | null {
  const uid = taskOf(entry);
  return uid && (board.task(uid)?.name ?? shortId(uid));
}

export function toEntryView(board: Board, entry: Entry): EntryView {
  const { id, sequence, type, time, author, body } = entry;
  return {
    id,
    sequence,
    commit: board.commitOf(entry) ?? null,
    type,
    task: taskNameOf(board, entry),
    time,
    agent: author.agent,
    key: author.key,
    operation: entry.operation.id,
    reason: 'reason' in body ? body.reason : null,
    spec: 'definition' in body ? body.definition.spec : 'spec' in body ? body.spec : null,
    summary: summaryOf(entry),
    body: { ...body },
    annotations: { ...entry.annotations },
    setAside: entry.setAside ?? null,
  };
}

export function toEvidenceView({ id, body, author, time, preconditions, setAside }: EvidenceEntry): EvidenceView {
  const run = body.kind === 'command' ? body : undefined;
  return {
    envelope: id,
    kind: body.kind,
    label: labelOf(body),
    outcome: outcomeOf(body),
    passed: passed(body),
    ...body.report,
    exitStatus: body.kind === 'scan' ? scanExitStatus(body) : (run?.exitStatus ?? null),
    signal: run?.signal ?? null,
    durationMs: run?.durationMs ?? null,
    agent: author.agent,
    time,
    claim: preconditions.claim ?? null,
    head: body.after.head,
    content: body.after.content,
    setAside: setAside !== undefined,
  };
}

export function labelOf(observation: Observation): string {
  if (observation.kind !== 'command') return observation.kind === 'file' ? observation.name : 'scan';
  return commandText(observation.command);
}

const INTERRUPTIONS = {
  timeout: 'timed out',
  overflow: 'overflowed',
  interrupted: 'interrupted',
  incomplete: 'output incomplete',
};

export function outcomeOf(observation: Observation): string {
  if (observation.kind === 'file') return 'attached';
  if (observation.kind === 'scan') return `${observation.coverage}, ${observation.conclusion ?? 'no conclusion'}`;
  if (observation.interruption) return INTERRUPTIONS[observation.interruption];
  return observation.signal ? `killed by ${observation.signal}` : `exit ${observation.exitStatus}`;
}

/** What an entry says, in one line that follows its type. */
export function describeEntry(entry: Entry): string {
  return plainSummary({ type: entry.type, summary: summaryOf(entry) });
}

/** A summary for people. In JSON a claim's summary starts with its generation, which only programs need. */
export function plainSummary({ type, summary }: Pick<EntryView, 'type' | 'summary'>): string {
  return type === 'claim' || type === 'resume' ? summary.replace(/^generation \d+(?:[,:] )?/, '') : summary;
}

function summaryOf(entry: Entry): string {
  const reason = 'reason' in entry.body ? entry.body.reason : null;
  return oneLine([detailOf(entry), reason].filter(Boolean).join(': '), 200);
}

function detailOf(entry: Entry): string | null | undefined {
  switch (entry.type) {
    case 'init':
    case 'trust-add':
      return `${entry.body.name}${entry.type === 'init' || entry.body.admin ? ' (admin)' : ''}`;
    case 'share':
      return `reports are ${entry.body.reports}`;
    case 'trust-revoke':
      return entry.body.key;
    case 'void':
      return entry.body.commits.map(shortId).join(', ');
    case 'redact':
      return `report ${shortId(entry.body.sha256)}`;
    case 'upgrade':
      return `format ${entry.body.format}`;
    case 'add':
    case 'edit':
      return entry.body.definition.title;
    case 'note':
      return entry.body.text;
    case 'claim':
      return `generation ${entry.body.generation}${entry.body.takeover ? ', takeover' : ''}`;
    case 'resume':
      return [
        `generation ${entry.body.generation}`,
        ...entry.body.acknowledged.map((caveat) => `acknowledged ${caveat}`),
      ].join(', ');
    case 'renew':
      return `until ${entry.body.expiresAt}`;
    case 'block':
      return entry.body.human ? 'for a person to decide' : null;
    case 'done':
      return entry.body.result ?? `on ${plural(entry.preconditions.evidence.length, 'report')}`;
    case 'move':
      return `${entry.body.outcome}, to ${entry.body.branch}`;
    case 'deliver':
      return plural(entry.preconditions.results.length, 'result');
    case 'capture':
    case 'scan':
      return `${labelOf(entry.body)}: ${outcomeOf(entry.body)}${entry.preconditions.claim ? '' : ' (no claim)'}`;
    case 'yield':
    case 'recover':
    case 'offer': {
      const { to, context } = entry.body.handoff;
      return [`to ${to ?? 'anyone'}`, context.exact_next_action].filter(Boolean).join(': ');
    }
    case 'redirect':
      return `to ${entry.body.to ?? 'anyone'}`;
    case 'relay':
      return `${entry.body.taskFile.task_id}, as ${entry.body.principal}`;
    case 'stage': {
      const { stage, participant, disposition } = entry.body.reply;
      return `${entry.body.relay}: ${stage} by ${participant}, ${disposition}`;
    }
    default:
      return null;
  }
}

export function describeSetAside(board: Board, entry: Entry): string {
  const task = taskNameOf(board, entry);
  return `the ${entry.type}${task ? ` of '${task}'` : ''} by '${entry.author.agent}' was set aside: ${entry.setAside}`;
}
