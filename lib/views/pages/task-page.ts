import type { Stage } from '../../generated/types.js';
import type { Board } from '../../model/board.js';
import { commandText } from '../../model/command-line.js';
import { isWrittenNote } from '../../model/cost.js';
import { summarize } from '../../model/indexes.js';
import { MERGE_QUEUE } from '../../model/stage.js';
import { type Entry, isHandoff, type Task, type TaskSummary } from '../../model/state.js';
import { describeEntry, isEvidence } from '../entries.js';
import { STAGES } from '../overview.js';
import { reasonOf } from '../task-view.js';
import { oneLine, plural, shortId } from '../text.js';
import { type Blocks, facts, type Inline, joined, type Links, linked, part, utc } from './document.js';
import { digestList, envelopeLink, evidenceTable, handoffBlocks, timelineTable } from './history.js';

export interface History {
  entries: Entry[];
  /** How many older entries the page leaves out. */
  earlier: number;
}

/** How much of a task a page shows. What is left out is always counted or marked. */
export interface PageBounds {
  /** Characters of a body, a result or a note. */
  text: number;
  handoffs: number;
  links: number;
}

/** It gives other tasks by name alone, so that it stays true when they change. */
export function taskBlocks(board: Board, uid: string, history: History, links: Links, bounds: PageBounds): Blocks {
  const task = board.task(uid);
  const { entries, earlier } = history;
  const effective = entries.filter(({ setAside }) => !setAside);
  const evidence = entries.filter(isEvidence);
  const handoffs = effective.filter(isHandoff);
  const notes = effective.filter(isWrittenNote);
  const setAside = entries.filter(({ setAside }) => setAside).map((entry) => setAsideItem(entry, links));
  const definition: Blocks = task
    ? definitionBlocks(board, task, evidence.length > 0, links, bounds)
    : [
        { heading: { code: shortId(uid) }, level: 1 },
        { paragraph: 'The operation that made this task was set aside.' },
      ];
  return [
    links.board !== undefined && { paragraph: linked('← Board', links.board) },
    ...definition,
    earlier > 0 && {
      paragraph: [
        `What follows covers the latest ${entries.length} of ${earlier + entries.length} envelopes. `,
        { code: `git handoff log ${task?.name ?? shortId(uid)} --limit 0` },
        ' shows all.',
      ],
    },
    ...part('Timeline', [timelineTable(board, entries, links)]),
    ...part('Evidence', [evidenceTable(board, evidence, links), ...digestList(evidence)]),
    ...part('Handoffs', [
      handoffs.length > bounds.handoffs && {
        paragraph: `The timeline links to ${plural(handoffs.length - bounds.handoffs, 'earlier handoff')}.`,
      },
      ...handoffs.slice(-bounds.handoffs).flatMap((entry) => handoffBlocks(entry, fateOf(entry, effective))),
    ]),
    ...part(
      'Notes',
      notes.flatMap(
        ({ author, time, body: { text, imported } }): Blocks => [
          { paragraph: [imported?.author ?? author.agent, `, ${utc(imported?.time ?? time)}`] },
          ...excerpt(text, bounds),
        ],
      ),
    ),
    ...part('Set aside', [
      setAside.length > 0 && {
        paragraph: 'These were signed, but lost to what another clone did first. They have no effect.',
      },
      setAside.length > 0 && { items: setAside },
    ]),
  ];
}

function definitionBlocks(board: Board, task: Task, hasEvidence: boolean, links: Links, bounds: PageBounds): Blocks {
  const { title, body, priority, labels, after, parent, spec } = task.definition;
  const other = ({ uid, name }: Task): Inline => linked({ code: name }, links.task(uid));
  const names = (uids: string[]): Inline[] =>
    joined([
      ...board.tasks(uids.slice(0, bounds.links)).map(other),
      uids.length > bounds.links && `and ${uids.length - bounds.links} more`,
    ]);
  return [
    { heading: [{ code: task.name }, ' ', title], level: 1 },
    facts([
      ['State', standingOf(summarize(task))],
      ['Put off until', task.deferredUntil && `${utc(task.deferredUntil)} UTC`],
      ['Found during', names(task.foundDuring ? [task.foundDuring] : [])],
      ['Reason', oneLine(reasonOf(board, task) ?? '', bounds.text)],
      ['Worked on by', joined(agentsOf(task).slice(-bounds.links), ' → ')],
      ['Priority', `P${priority}`],
      ['Labels', joined(labels.map((code) => ({ code })))],
      ['Requires', requirementsOf(task)],
      ['Branch', task.branch && { code: task.branch }],
      ['Spec', spec && { code: spec }],
      ['Part of', names(parent ? [parent] : [])],
      ['After', names(after)],
      ['Children', names(task.children)],
      ['Imported', task.imported && ['from ', task.imported.source, !hasEvidence && ', without evidence']],
    ]),
    ...excerpt(body, bounds),
    ...part('Result', excerpt(task.result ?? '', bounds)),
  ];
}

/** What has become of a handoff since it was made, where its own words no longer hold. */
function fateOf({ id }: Entry, history: Entry[]): Inline {
  const last = history.findLast(
    (entry) => (entry.type === 'close' || entry.type === 'redirect') && entry.preconditions.handoff === id,
  );
  if (last?.type === 'redirect') return [{ strong: 'redirected' }, ' to ', last.body.to ?? 'anyone'];
  return last && { strong: 'closed' };
}

export function requirementsOf({ definition: { commands, scan } }: Task): Inline[] {
  return joined([
    ...commands.map((command) => ({ code: oneLine(commandText(command), 200) })),
    scan && `a scan that concludes: ${scan}`,
  ]);
}

/** Those who held the task, in turn. */
export function agentsOf({ runs, claim }: Task): string[] {
  const held = [...runs.filter(({ outcome }) => outcome !== 'set-aside'), ...(claim ? [claim] : [])];
  return held
    .map(({ holder }) => holder.agent)
    .filter((agent) => agent !== MERGE_QUEUE)
    .filter((agent, index, all) => agent !== all[index - 1]);
}

export function stageWords(stage: Stage | null): Inline | undefined {
  return stage ? { strong: STAGES[stage] } : undefined;
}

export function standingOf({ state, claim, handoff, block, stage, landed }: TaskSummary): Inline {
  if (stage)
    return [stageWords(stage), landed && [' on ', { code: landed.target }, ' as ', { code: shortId(landed.commit) }]];
  return [
    { strong: state },
    claim && [' by ', claim.holder.agent, ` until ${utc(claim.expiresAt)} UTC`],
    state === 'waiting' && [' for ', handoff?.to ?? 'anyone'],
    block?.human && ' until a person decides',
  ];
}

function excerpt(text: string, { text: length }: PageBounds): Blocks {
  return [
    text.trim() && { quote: text.slice(0, length).toWellFormed() },
    text.length > length && { paragraph: `And ${plural(text.length - length, 'more character')}, in the envelope.` },
  ];
}

function setAsideItem(entry: Entry, links: Links): Inline {
  const what = [envelopeLink(entry, { strong: entry.type }, links), ' by ', entry.author.agent];
  return joined([what, describeEntry(entry), oneLine(entry.setAside ?? '', 400)], ' · ');
}
