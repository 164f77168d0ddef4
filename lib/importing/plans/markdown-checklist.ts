// A plan as a checklist, such as spec-kit's. Items follow each other, but neighbours marked [P] may run together.
import { titleFrom } from '../../actions/tasks/definition.js';
import type { Tally } from '../unmapped.js';
import { Statements, type Wording } from './markdown-dependencies.js';
import { BOX, bodyOf, headingsOf, isTick, type Line, type MarkdownPlan, plain } from './markdown-lines.js';
import { type Link, type PlanItem, uniqueKeys } from './plan.js';

const ID = /^[*`[]*(T-?\d+[a-z]?)\b[*`\]]*[:.]?\s*/;
const TAGS = /^(\s*[*`]*\[(P|US\d+)\][*`]*)*\s*/;
const WORDING: Wording = {
  // Words such as "depends on" do not count after a negation, or where another item is their subject.
  lead: /(?<!(?:\bnot|n't|no longer|nothing|(?<!\]\s+)\bT-?\d+[a-z]?)\s+)\b(?:(?:depends on|blocked by)\b:?|(?:after|requires|dependencies|deps):?(?=\s+T-?\d))/,
  unit: '',
  id: String.raw`T-?\d+[a-z]?`,
};

/** With `needsIds`, only boxes such as `T012` count. Otherwise every box that is not indented does. */
export function readChecklist(
  lines: Line[],
  tally: Tally,
  { needsIds }: { needsIds: boolean },
): MarkdownPlan | undefined {
  const isItem = ({ text }: Line): boolean => {
    const [, indent, , words] = BOX.exec(text) ?? [];
    return words !== undefined && (needsIds ? ID.test(words) : indent === '');
  };
  if (!lines.some(isItem)) return undefined;
  const phases = new Map(
    headingsOf(lines)
      .filter(({ depth, text }) => depth <= 2 || /^phase\b/i.test(text))
      .map(({ index, text }) => [index, text]),
  );
  const unique = uniqueKeys(needsIds ? tally : undefined);
  const order = new Order();
  const items: PlanItem[] = [];
  const own: Line[][] = [];
  const strays: Line[] = [];
  let phase = '';
  for (let index = 0; index < lines.length; index++) {
    const place = lines[index] as Line;
    if (phases.has(index)) order.endGroup();
    phase = phases.get(index) ?? phase;
    const [, indent = '', tick = '', words] = BOX.exec(place.text) ?? [];
    if (words === undefined) continue;
    if (!isItem(place)) {
      tally.add('no-id', place, words);
      strays.push(place);
      continue;
    }
    const details: Line[] = [];
    for (let at = index + 1; at < lines.length; at++) {
      const next = lines[at] as Line;
      if (!next.raw.trim()) continue;
      if (isItem(next) || next.raw.search(/\S/) <= indent.length) break;
      while (index < at) details.push(lines[++index] as Line);
    }
    own.push([place, ...details]);
    const [, id] = (needsIds && ID.exec(words)) || [];
    const tagged = needsIds ? words.replace(ID, '') : words;
    const tags = (TAGS.exec(tagged)?.[0] ?? '').match(/P|US\d+/g) ?? ([] as string[]);
    const text = tagged.replace(TAGS, '');
    const title = titleFrom(plain(text));
    const key = unique(id ?? title, place);
    const state = isTick(tick) ? 'done' : 'open';
    if (tick.trim() && !isTick(tick)) tally.add('unknown-status', place, `[${tick}] ${title}`);
    items.push({
      key,
      place,
      title,
      state,
      name: id ? key : `task-${items.length + 1}`,
      body: [title !== plain(text) && text, bodyOf(details), /^phase\b/i.test(phase) && phase]
        .filter(Boolean)
        .join('\n\n'),
      labels: [
        ...tags.filter((tag) => tag !== 'P'),
        ...(/^phase\s+([\d.]*\d)/i
          .exec(phase)
          ?.slice(1)
          .map((number) => `phase-${number}`) ?? []),
      ],
      after: order.add({ key, state }, tags.includes('P')),
    });
  }
  const statements = new Statements(WORDING, new Map(items.map(({ key }) => [key, key])), tally);
  for (const [index, item] of items.entries()) item.after.unshift(...statements.in(own[index] as Line[]).links);
  statements.countOthers(lines);
  tally.add('implied-order', (items[0] as PlanItem).place);
  return { items, identity: needsIds ? 'title-or-key' : 'title', used: [...own.flat(), ...strays] };
}

/** The order that a list implies. A finished item holds nothing up, so what follows it waits for what came before it. */
export class Order {
  private awaited: Pick<PlanItem, 'key' | 'state'>[] = [];
  private group: Pick<PlanItem, 'key' | 'state'>[] = [];

  add(item: Pick<PlanItem, 'key' | 'state'>, isParallel = false): Link[] {
    if (!isParallel) this.endGroup();
    const links = this.awaited.map(({ key }) => ({ key, isGuess: true }));
    this.group.push(item);
    if (!isParallel) this.endGroup();
    return links;
  }

  endGroup(): void {
    if (this.group.length === 0) return;
    const isOpen = ({ state }: Pick<PlanItem, 'state'>): boolean => state !== 'done';
    this.awaited = [...(this.group.some(isOpen) ? [] : this.awaited.filter(isOpen)), ...this.group];
    this.group = [];
  }
}
