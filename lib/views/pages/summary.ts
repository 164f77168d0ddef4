// What a pull request says about the work behind its commits.

import type { Board } from '../../model/board.js';
import { summarize } from '../../model/indexes.js';
import { MERGE_QUEUE } from '../../model/stage.js';
import type { HandoffEntry, Task } from '../../model/state.js';
import type { EvidenceEntry } from '../entries.js';
import { oneLine, plural, shortId } from '../text.js';
import { type Blocks, facts, type Inline, joined, type Links } from './document.js';
import { evidenceTable, handoffTitle, signerOf } from './history.js';
import { toMarkdown } from './markdown.js';
import { agentsOf, requirementsOf, standingOf } from './task-page.js';

export interface Work {
  task: Task;
  handoffs: HandoffEntry[];
  evidence: EvidenceEntry[];
}

/** GitHub takes 65,536 characters in a description, and people add their own. */
const MAX_LENGTH = 60_000;
const LISTED = { handoffs: 10, evidence: 20 };
const NO_LINKS: Links = { task: () => undefined };

export function summaryMarkdown(board: Board, commits: { commit: string; tree: string }[], work: Work[]): string {
  const count = plural(commits.length, 'commit');
  const opening =
    work.length > 0 ? `${plural(work.length, 'task')} behind ${count}.` : `No task is recorded for ${count}.`;
  // Where several commits have the same content, the newest is named.
  const commitOf = new Map(commits.toReversed().map(({ commit, tree }) => [tree, commit]));
  const contentOf = ({ body: { after } }: EvidenceEntry): Inline => {
    const commit = commitOf.get(after.content ?? '');
    return commit
      ? ['commit ', { code: shortId(commit) }, commit === commits[0]?.commit && ' (latest)']
      : 'other content';
  };
  let text = toMarkdown([{ heading: 'Tasks, handoffs and evidence', level: 2 }, { paragraph: opening }]);
  for (const [index, each] of work.entries()) {
    const section = toMarkdown(workBlocks(board, each, contentOf));
    if (text.length + section.length > MAX_LENGTH)
      return `${text}\nLeft out for length: ${plural(work.length - index, 'task')}.\n`;
    text += `\n${section}`;
  }
  return text;
}

function workBlocks(
  board: Board,
  { task, handoffs: all, evidence }: Work,
  contentOf: (entry: EvidenceEntry) => Inline,
): Blocks {
  const earlier = (count: number, noun: string): Blocks[number] =>
    count > 0 && { paragraph: `And ${plural(count, `earlier ${noun}`)}.` };
  const said = (field: 'decisions' | 'risks', name: string): [string, Inline][] =>
    [...new Set(all.flatMap(({ body }) => body.handoff.context[field] ?? []))]
      .slice(-LISTED.evidence)
      .map((text) => [name, oneLine(text, 300)]);
  const handoffs = all.filter(({ author }) => author.agent !== MERGE_QUEUE);
  return [
    { heading: [{ code: task.name }, ' ', task.definition.title], level: 3 },
    facts([
      ['State', standingOf(summarize(task))],
      ['Worked on by', joined(agentsOf(task).slice(-LISTED.handoffs), ' → ')],
      ['Requires', requirementsOf(task)],
      ['Result', oneLine(task.result ?? task.submission?.result ?? '', 1000)],
      ...said('decisions', 'Decision'),
      ...said('risks', 'Risk'),
      ...handoffs.slice(-LISTED.handoffs).map((entry): [string, Inline] => {
        const next = oneLine(entry.body.handoff.context.exact_next_action ?? '', 300);
        return ['Handoff', [handoffTitle(entry), ', signed by ', signerOf(board, entry), next && [' · ', next]]];
      }),
    ]),
    earlier(handoffs.length - LISTED.handoffs, 'handoff'),
    evidenceTable(board, evidence.slice(-LISTED.evidence), NO_LINKS, contentOf) ?? {
      paragraph: 'No evidence was captured.',
    },
    earlier(evidence.length - LISTED.evidence, 'report'),
  ];
}
