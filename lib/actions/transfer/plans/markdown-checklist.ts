// A plan as a checklist, such as spec-kit's. Items follow each other, but neighbours marked [P] may run together.
import { titleFrom } from '../../tasks/definition.js';
import type { Tally } from '../unmapped.js';
import { BOX, bodyOf, headingsOf, type Line, plain } from './markdown-lines.js';
import { faultIn, keyKeeper, type Link, type Plan, type PlanItem } from './plan.js';

const ID = /^[*`[]*(T-?\d+[a-z]?)\b[*`\]]*[:.]?\s*/;
const TAGS = /^(\s*[*`]*\[(P|US\d+)\][*`]*)*\s*/;
const STATED = /\(\s*(?:depends on|blocked by|after):?\s+(T-?\d[^)]*)\)/i;

/** With `needsIds`, only boxes such as `T012` count. Otherwise every box that is not indented does. */
export function readChecklist(lines: Line[], tally: Tally, { needsIds }: { needsIds: boolean }): Plan | undefined {
  const isItem = ({ text }: Line): boolean => {
    const [, indent, , words] = BOX.exec(text) ?? [];
    return words !== undefined && (needsIds ? ID.test(words) : indent === '');
  };
  if (!lines.some(isItem)) return undefined;
  const phases = new Map(
    headingsOf(lines).flatMap(({ index, depth, text }) =>
      depth <= 2 || /^phase\b/i.test(text) ? [[index, text]] : [],
    ),
  );
  const [unique, order] = [keyKeeper(needsIds ? tally : undefined), new Order()];
  const items: PlanItem[] = [];
  let phase = '';
  for (let index = 0; index < lines.length; index++) {
    const place = lines[index] as Line;
    if (phases.has(index)) order.endGroup();
    phase = phases.get(index) ?? phase;
    const [, indent = '', tick = '', words] = BOX.exec(place.text) ?? [];
    if (words === undefined) continue;
    if (!isItem(place)) {
      tally.add('no-id', place, words);
      continue;
    }
    const details: Line[] = [];
    const isDetail = (next: Line | undefined): boolean =>
      next !== undefined && !isItem(next) && next.raw.search(/\S/) > indent.length;
    while (isDetail(lines[index + 1])) details.push(lines[++index] as Line);
    const [, id] = (needsIds && ID.exec(words)) || [];
    const tagged = needsIds ? words.replace(ID, '') : words;
    const tags = (TAGS.exec(tagged)?.[0] ?? '').match(/P|US\d+/g) ?? ([] as string[]);
    const text = tagged.replace(TAGS, '');
    const title = titleFrom(plain(text));
    const key = unique(id ?? title, place);
    const state = tick.trim() ? 'done' : 'open';
    items.push({
      ...{ key, place, title, state, name: id ? key : `task-${items.length + 1}` },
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
  for (const item of items) item.after.unshift(...statedIn(item, lines, items));
  tally.add('implied-order', (items[0] as PlanItem).place);
  return { items, identity: needsIds ? 'title-or-key' : 'title' };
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

function statedIn({ place }: PlanItem, lines: Line[], items: PlanItem[]): Link[] {
  const [, list = ''] = STATED.exec(lines[place.line - 1]?.text ?? '') ?? [];
  const indexOf = (id: string): number => {
    const index = items.findIndex(({ key }) => key === id);
    if (index < 0) throw faultIn(place, 'unreadable-dependency', `'${id}' names no item of the plan`);
    return index;
  };
  return [...list.matchAll(/(T-?\d+[a-z]?)(?:\s*[-–]\s*(T-?\d+[a-z]?))?/g)]
    .flatMap(([, from = '', to = from]) => items.slice(indexOf(from), indexOf(to) + 1))
    .map(({ key }) => ({ key }));
}
