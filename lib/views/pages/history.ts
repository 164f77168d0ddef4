// The parts of a page that tell what happened: the timeline, evidence and handoffs.
import type { Handoff, SelfReportedCheck } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import { entryPath } from '../../model/layout.js';
import type { Entry, HandoffEntry } from '../../model/state.js';
import { describeEntry, type EvidenceEntry, labelOf, outcomeOf } from '../entries.js';
import { oneLine, shortId } from '../text.js';
import { type Block, type Blocks, facts, type Inline, joined, type Links, linked, tableOf, utc } from './document.js';

const LISTED_PATHS = 20;

/** The machine whose key signed an entry. */
export function signerOf(board: Board, { author }: Entry): string {
  const key = board.key(author.key);
  return `${key?.name ?? author.key}${key?.revoked ? ' (revoked since)' : ''}`;
}

export function envelopeLink(entry: Entry, label: Inline, links: Links): Inline {
  return linked(label, links.envelope?.(entryPath(entry)));
}

export function timelineTable(board: Board, entries: Entry[], links: Links): Block | undefined {
  const rows = entries.map((entry) => [
    utc(entry.time),
    entry.author.agent,
    joined([{ strong: entry.type }, describeEntry(entry), entry.setAside && { strong: 'set aside' }], ' '),
    signerOf(board, entry),
    envelopeLink(entry, { code: shortId(entry.id) }, links),
  ]);
  return tableOf(['When (UTC)', 'Agent', 'What', 'Signed by', 'Envelope'], rows);
}

/** `contentOf` describes the content that a run observed. */
export function evidenceTable(
  board: Board,
  entries: EvidenceEntry[],
  links: Links,
  contentOf: (entry: EvidenceEntry) => Inline = treeOf,
): Block | undefined {
  const rows = entries.map((entry) => {
    const { body, author } = entry;
    const { sha256, withheld } = body.report;
    return [
      { code: oneLine(labelOf(body), 200) },
      resultOf(entry),
      author.agent,
      signerOf(board, entry),
      contentOf(entry),
      [linked({ code: shortId(sha256) }, links.report?.(sha256)), withheld && ' (private)'],
    ];
  });
  return tableOf(['Command', 'Result', 'Run by', 'Signed by', 'Content', 'Report'], rows);
}

function resultOf(entry: EvidenceEntry): Inline {
  const { body } = entry;
  return joined([{ strong: outcomeOf(body) }, caveatOf(entry)], ' ');
}

function treeOf({ body: { after } }: EvidenceEntry): Inline {
  return after.content ? { code: shortId(after.content) } : 'unknown';
}

/** Lists each report's full SHA-256, because the evidence table shows only the first characters. */
export function digestList(entries: EvidenceEntry[]): Blocks {
  const digests = [...new Set(entries.map(({ body }) => body.report.sha256))];
  if (digests.length === 0) return [];
  return [
    { paragraph: 'Content is the git tree of the files that a run saw. A report is named by its SHA-256:' },
    { verbatim: digests.join('\n'), language: 'text' },
  ];
}

function caveatOf({ body, setAside, preconditions }: EvidenceEntry): Inline {
  if (setAside) return '(set aside: does not count)';
  if (!preconditions.claim) return '(no claim: does not count)';
  return body.kind !== 'file' && body.before.content !== body.after.content && '(files changed during the run)';
}

export function handoffTitle({ type, body, author }: HandoffEntry): Inline {
  const from = 'from' in body ? (body.from ?? 'an unknown agent') : author.agent;
  return [from, ' → ', body.handoff.to ?? 'anyone', type === 'recover' && ' (recovered)'];
}

/** The parts of a handoff that are plain lists, each with its heading. */
export function handoffLists({ context, missing }: Handoff): [string, string[] | undefined][] {
  return [
    ['Not recovered', missing],
    ['Done so far', context.progress?.done],
    ['In progress', context.progress?.in_progress],
    ['Decisions', context.decisions],
    ['Constraints', context.constraints],
    ['Blockers', context.blockers],
    ['Risks', context.risks],
  ];
}

export function handoffBlocks(entry: HandoffEntry, fate?: Inline): Blocks {
  const { context, fingerprint } = entry.body.handoff;
  const lists: [string, Inline[] | undefined][] = [
    ...handoffLists(entry.body.handoff),
    ['Self-reported checks, which are not evidence', context.verification?.map(selfReported)],
    ['Changed paths', changedPaths(entry.body.handoff)],
  ];
  const { branch, head, dirty } = fingerprint;
  const workspace = [
    branch && { code: branch },
    head && ['at ', { code: shortId(head) }],
    dirty && 'with uncommitted changes',
  ];
  return [
    { heading: [handoffTitle(entry), `, ${utc(entry.time)}`], level: 3 },
    facts([
      ['Since then', fate],
      ['Next action', context.exact_next_action],
      ['Goal', context.goal],
      ['Reason', oneLine(entry.body.reason ?? '', 1000)],
      ['Workspace', joined(workspace, ' ')],
    ]),
    ...lists
      .filter(([, items]) => items?.length)
      .flatMap(([name, items = []]): Blocks => [{ paragraph: { strong: name } }, { items }]),
  ];
}

function selfReported({ label, command, exit_status: status, result }: SelfReportedCheck): Inline {
  return joined([label, command && { code: command }, typeof status === 'number' && `exit ${status}`, result], ' · ');
}

function changedPaths({ context, changes }: Handoff): Inline[] {
  const intents = new Map(Object.entries(context.changed_path_intents ?? {}));
  const others = changes.paths.filter(({ path }) => !intents.has(path));
  const omitted = changes.omitted + Math.max(0, others.length - LISTED_PATHS);
  return [
    ...[...intents].map(([path, intent]) => [{ code: path }, ': ', intent]),
    ...others.slice(0, LISTED_PATHS).map(({ path, blob }) => [{ code: path }, !blob && ' (deleted)']),
    ...(omitted > 0 ? [`and ${omitted} more`] : []),
  ];
}
