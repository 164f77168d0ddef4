// A plan as check boxes. They follow each other, but neighbours marked [P] may run together.
import { titleFrom } from '../../actions/tasks/definition.js';
import { countContradiction, inDoubt, type Mark, markOf, standingOf } from '../plans/marks.js';
import { Order } from '../plans/order.js';
import { type PlanItem, type Standing, uniqueKeys } from '../plans/plan.js';
import type { Tally } from '../unmapped.js';
import { Statements, type Wording } from './dependencies.js';
import { plain } from './inline.js';
import { isAllBoxes, readBoxes } from './inner-boxes.js';
import {
  bodyOf,
  hasBox,
  isTick,
  itemsAbove,
  type Line,
  type ListItem,
  linesInside,
  listItemsOf,
  unwrapped,
} from './lines.js';
import { type Document, outrightIn, type Reading, statusIn } from './sections.js';

export interface ChecklistForm {
  /** Boxes with an id such as `T012`, boxes with a number such as `2.1`, or all that are in no other box. */
  boxes: 'with-id' | 'numbered' | 'outermost';
  /** Whether the boxes of a section such as "Verification" are tasks too. */
  takesChecks?: boolean;
}

const ID = /^[*`[~]*(T-?\d+[a-z]?)\b[*`\]]*[:.]?\s*/;
const NUMBER = /^([*~]*)(\d+(?:\.\d+)+[a-z]?|\d+(?=\\?[.)]))\\?[.):]?(\**)\s+/;
const TAGS = /^(\s*[*`]*\[(P|US\d+)\][*`]*)*\s*/;
/** A numbered step under "Verification" that asks for something to be made is work, and no check. */
const MAKES = /^[\d.]+ (add|write|create|implement|update) /i;
const WRAPPED_LENGTH = 60;
const BY_ID: Wording = {
  // Words such as "depends on" do not count after a negation, or where another item is their subject.
  lead: /\b(?=depends on|blocked by|after|requires|dep)(?<!(?:\bnot|n't|no longer|nothing|(?<!\]\s+)\bT-?\d+[a-z]?)\s+)(?:(?:depends on|blocked by)\b:?|(?:after|requires|dependencies|deps):?(?=\s+T-?\d))/,
  unit: '',
  id: String.raw`T-?\d+[a-z]?`,
};
const BY_NUMBER: Wording = {
  lead: /(?:^[\s>+-]*|\()(?:depends on|blocked by)\b:?|\b(?:depends on|blocked by|dependencies):/,
  unit: String.raw`tasks?\s+#?`,
  id: String.raw`\d+(?:\.\d+)*[a-z]?`,
};

interface Box {
  listed: ListItem;
  id?: string;
  /** Its words, without id and tags. */
  text: string;
  tags: string[];
}

export function readChecklist(document: Document, tally: Tally, form: ChecklistForm): Reading | undefined {
  const { lines, sections } = document;
  const boxes = boxesOf(document, form);
  if (boxes.length === 0) return undefined;
  const hasIds = form.boxes === 'with-id';
  const taken = new Set(boxes.map(({ listed }) => listed));
  const phases = phasesOf(lines);
  const unique = uniqueKeys(hasIds ? tally : undefined);
  const byId = new Map<string, PlanItem>();
  const read = boxes.map(({ listed, id, text, tags }) => {
    const place = lines[listed.index] as Line;
    const details = linesInside(lines, listed, taken);
    const title = titleFrom(plain(text));
    const parent = form.boxes === 'numbered' ? byId.get(id?.replace(/\.?[^.]*$/, '') ?? '') : undefined;
    const phase = phases[listed.index]?.heading?.text ?? '';
    const phaseNumber = /^phase\s+([\d.]*\d)/i.exec(phase)?.[1];
    const key = unique(hasIds ? (id as string) : title, place);
    const group = listed.parent && !taken.has(listed.parent) && `Part of: ${plain(listed.parent.words)}`;
    const mark =
      markOf(listed.words.startsWith('~~') ? listed.words : text) ??
      markAfterWrap(text, details) ??
      statusIn(details) ??
      outrightIn(details) ??
      (listed.isStarred ? 'optional' : undefined) ??
      (parent?.state === 'done' ? 'done' : sections[listed.index]?.mark);
    const item: PlanItem = {
      key,
      place,
      title,
      name: hasIds ? key : '',
      body: [title !== plain(text) && text, bodyOf(details), group, /^phase\b/i.test(phase) && phase]
        .filter(Boolean)
        .join('\n\n'),
      labels: [...tags.filter((tag) => tag !== 'P'), ...(phaseNumber ? [`phase-${phaseNumber}`] : [])],
      after: [],
      parent: parent?.key,
      ...standingOfBox(listed, mark, parent, { place, title, details }, tally),
    };
    if (id && !byId.has(id)) byId.set(id, item);
    return { item, own: [place, ...details], isParallel: tags.includes('P'), phase: phases[listed.index] };
  });
  const items = read.map(({ item }) => item);
  finishParents(items, tally);

  const keyOfId = new Map([...byId].map(([id, { key }]) => [id, key]));
  const statements = new Statements(form.boxes === 'numbered' ? BY_NUMBER : BY_ID, keyOfId, tally);
  const orders = new Map<string | undefined, Order>();
  for (const [index, { item, own, isParallel, phase }] of read.entries()) {
    const order = orders.get(item.parent) ?? new Order();
    orders.set(item.parent, order);
    if (phase !== read[index - 1]?.phase) order.endGroup();
    item.after = [...statements.in(own).links, ...order.add(item, isParallel)];
  }
  statements.countOthers(lines);
  if (items.length > 1) tally.add('implied-order', (items[0] as PlanItem).place);
  return { items, identity: hasIds ? 'title-or-key' : 'title', used: read.flatMap(({ own }) => own) };
}

function boxesOf({ lines, sections }: Document, { boxes, takesChecks }: ChecklistForm): Box[] {
  const all = listItemsOf(lines).filter(
    ({ box, words, index }) =>
      box !== undefined && words && (takesChecks || sections[index]?.topic !== 'checks' || MAKES.test(words)),
  );
  const isOutermost = (listed: ListItem): boolean => itemsAbove(listed).every(({ box }) => box === undefined);
  if (boxes === 'with-id')
    return all.filter(({ words }) => ID.test(words)).map((each) => boxOf(each, ID, '', ID.exec(each.words)?.[1]));
  const outermost = all.filter(isOutermost);
  if (boxes === 'outermost') return outermost.map((each) => boxOf(each, /^/, ''));
  if (2 * outermost.filter(({ words }) => NUMBER.test(words)).length <= outermost.length) return [];
  const numberOf = ({ words }: ListItem): string | undefined => NUMBER.exec(words)?.[2];
  return all
    .filter((each) => isOutermost(each) || numberOf(each)?.includes('.'))
    .map((each) => boxOf(each, NUMBER, NUMBER.exec(each.words)?.[3] ? '' : '$1', numberOf(each)));
}

/** `kept` is what stays of the `lead`: emphasis that opens before a number must still be opened. */
function boxOf(listed: ListItem, lead: RegExp, kept: string, id?: string): Box {
  const tagged = listed.words.replace(lead, listed.words.startsWith('~~') && id ? '~~' : kept);
  const tags = TAGS.exec(tagged)?.[0].match(/P|US\d+/g) ?? [];
  return { listed, id, text: tagged.replace(TAGS, ''), tags };
}

/** A long line that stops in mid-sentence was wrapped by an editor. Its last line may then end in a tag in brackets. */
function markAfterWrap(text: string, details: Line[]): Mark | undefined {
  if (text.length < WRAPPED_LENGTH || !/[\p{L},]$/u.test(text)) return undefined;
  const words = unwrapped(text, details);
  return /[)\]]$/.test(words) ? markOf(words) : undefined;
}

/** For each line, the heading of the phase that it is in. */
function phasesOf(lines: Line[]): (Line | undefined)[] {
  let phase: Line | undefined;
  return lines.map((line) => {
    if (line.heading && (line.heading.depth <= 2 || /^phase\b/i.test(line.heading.text))) phase = line;
    return phase;
  });
}

function standingOfBox(
  { box = '' }: ListItem,
  mark: Mark | undefined,
  parent: PlanItem | undefined,
  { place, title, details }: { place: Line; title: string; details: Line[] },
  tally: Tally,
): Standing {
  const { isTicked, unticked, isForPerson } = readBoxes(details.filter(hasBox), details);
  if (isTick(box)) {
    if (unticked) countContradiction(unticked, title, tally);
    return { state: 'done' };
  }
  if (mark === 'done' || (isTicked && !mark && isAllBoxes(details))) return inDoubt(place, title, tally);
  if (!mark && parent?.state === 'abandoned') return { state: parent.state, reason: parent.reason };
  if (!mark && box) tally.add('unknown-status', place, `[${box}] ${title}`);
  return standingOf(mark ?? (isForPerson ? 'person' : undefined), place, title, tally);
}

/** An unticked box whose parts are all ticked leaves nothing for an agent to do. */
function finishParents(items: PlanItem[], tally: Tally): void {
  const parts = new Map<string | undefined, Set<PlanItem['state']>>();
  for (const item of items.toReversed()) {
    const states = parts.get(item.key);
    if (item.state === 'open' && states?.has('done') && !states.has('open') && !states.has('blocked')) {
      countContradiction(item.place, item.title, tally);
      item.state = 'done';
    }
    parts.set(item.parent, (parts.get(item.parent) ?? new Set<PlanItem['state']>()).add(item.state));
  }
}
