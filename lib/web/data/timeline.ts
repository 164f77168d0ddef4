// A task's envelopes as the lines of its history.

import type { EventName } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import { eventOf } from '../../model/events.js';
import { passed } from '../../model/rules/evidence.js';
import { MERGE_QUEUE } from '../../model/stage.js';
import { type Entry, isHandoff } from '../../model/state.js';
import { describeEntry, isEvidence } from '../../views/entries.js';
import { handoffLists, signerOf } from '../../views/pages/history.js';
import { listOf, oneLine, shortId } from '../../views/text.js';
import type { Happening, Tone } from '../shapes.js';

const LONGEST_TEXT = 64_000;

/** What an event or a type of envelope is called after its author's name. Any other goes by its own name. */
const WORDS: Partial<Record<EventName | Entry['type'], [words: string, tone: Tone]>> = {
  question: ['asked', 'attention'],
  stuck: ['asked for help', 'bad'],
  answered: ['answered', 'good'],
  claimed: ['claimed it', 'active'],
  submitted: ['submitted it', 'queued'],
  held: ['held it for review', 'attention'],
  approved: ['approved it', 'good'],
  rejected: ['sent it back', 'bad'],
  returned: ['sent it back', 'bad'],
  landed: ['landed it', 'good'],
  done: ['finished it', 'good'],
  blocked: ['blocked it', 'bad'],
  added: ['added it', 'plain'],
  proposed: ['proposed it', 'attention'],
  released: ['released it', 'plain'],
  reopened: ['reopened it', 'plain'],
  abandoned: ['abandoned it', 'plain'],
  'handed-off': ['handed it off', 'plain'],
  'pull-request': ['on its pull request', 'queued'],
  note: ['noted', 'plain'],
  edit: ['edited it', 'plain'],
  capture: ['ran', 'plain'],
  scan: ['scanned', 'plain'],
  redirect: ['redirected it', 'plain'],
  close: ['closed its handoff', 'plain'],
};

/** Renewals, records of usage and the merge queue's claims are left out, as they tell a reader nothing. */
export function timelineOf(board: Board, entries: Entry[]): Happening[] {
  const told = entries.filter(({ type, author, annotations = {} }) => {
    const isClaim = type === 'claim' || type === 'resume';
    if (isClaim && (author.agent === MERGE_QUEUE || annotations.stopped)) return false;
    return type !== 'renew' && !annotations.usage && !annotations.heard && !annotations.log;
  });
  const happenings: Happening[] = [];
  for (const [index, entry] of told.entries()) {
    const happening = toHappening(board, entry);
    const note = told[index - 1];
    // An answer and a rejection are each stored twice, as a note and as a reason. The note has all the words.
    const isEcho =
      note?.type === 'note' &&
      note.sequence === entry.sequence &&
      ['answered', 'sent it back'].includes(happening.what);
    const text = isEcho ? happenings.pop()?.text.replace(/^Answer: /, '') : undefined;
    happenings.push({ ...happening, text: text ?? happening.text });
  }
  return happenings;
}

function toHappening(board: Board, entry: Entry): Happening {
  const event = eventOf(entry, (id) => board.entry(id)) ?? entry.type;
  const isAcceptance =
    entry.type === 'reopen' && board.entry(entry.preconditions.ownership ?? '')?.annotations?.proposed;
  const [what, tone]: [string, Tone] = isAcceptance ? ['accepted it', 'good'] : (WORDS[event] ?? [event, 'plain']);
  const imported = entry.type === 'note' ? entry.body.imported : undefined;
  const text = isAcceptance ? textOf(entry).replace(/^Accepted(: |$)/, '') : textOf(entry);
  return {
    id: shortId(entry.id),
    time: imported?.time ?? entry.time,
    agent: imported?.author ?? entry.author.agent,
    machine: signerOf(board, entry),
    what,
    tone: isEvidence(entry) && entry.body.kind !== 'file' ? (passed(entry.body) ? 'good' : 'bad') : tone,
    text: text.length > LONGEST_TEXT ? oneLine(text, LONGEST_TEXT) : text,
    ...(isEvidence(entry) && { report: entry.body.report.sha256 }),
    ...(entry.author.agent !== MERGE_QUEUE && { points: pointsOf(entry) }),
    setAside: entry.setAside,
  };
}

function textOf(entry: Entry): string {
  const { body, type, annotations } = entry;
  if (annotations?.landing) return `On ${annotations.landing.target} as ${shortId(annotations.landing.commit)}`;
  if ('text' in body) return body.text;
  const reason = ('result' in body && body.result) || ('reason' in body && body.reason) || '';
  const isPlainHandoff = isHandoff(entry) && !annotations?.submission && entry.author.agent !== MERGE_QUEUE;
  if (isPlainHandoff) return [`To ${entry.body.handoff.to ?? 'anyone'}`, reason].filter(Boolean).join(': ');
  return reason || (type === 'add' ? '' : describeEntry(entry));
}

function pointsOf(entry: Entry): Happening['points'] {
  if (!isHandoff(entry)) return undefined;
  const { context, changes } = entry.body.handoff;
  const intents = Object.entries(context.changed_path_intents ?? {});
  const checks = context.verification?.map(({ label, command, exit_status: status, result }) =>
    [label, command, typeof status === 'number' && `exit ${status}`, result].filter(Boolean).join(' · '),
  );
  const points: [string, string[] | undefined][] = [
    ['Next action', context.exact_next_action ? [context.exact_next_action] : []],
    ['Goal', context.goal ? [context.goal] : []],
    ...handoffLists(entry.body.handoff),
    ['Self-reported checks, which are not evidence', checks],
    ['Why each path changed', intents.map(([path, intent]) => `${path}: ${intent}`)],
    [
      'Changed paths',
      changes.paths.length > 0
        ? [
            listOf(
              changes.paths.map(({ path }) => path),
              20,
            ),
          ]
        : [],
    ],
  ];
  return points.filter((point): point is [string, string[]] => Boolean(point[1]?.length));
}
