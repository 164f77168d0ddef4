// A plan as a plain list. Numbered items follow each other, and bullets may run in any order.
import { basename } from 'node:path';
import { titleFrom } from '../../actions/tasks/definition.js';
import { markOf, standingOf } from '../plans/marks.js';
import { Order } from '../plans/order.js';
import { type PlanItem, uniqueKeys } from '../plans/plan.js';
import type { Tally } from '../unmapped.js';
import { plain } from './inline.js';
import {
  bodyOf,
  headingsOf,
  type Line,
  type ListItem,
  linesInside,
  listItemsOf,
  unwrapped,
  wrappedIn,
} from './lines.js';
import { type Document, type Reading, statusIn } from './sections.js';

const OF_TODOS = /^\W*(to.?dos?|tasks|backlog)\b/i;

export function readList(document: Document, tally: Tally): Reading | undefined {
  const { lines, sections } = document;
  const unique = uniqueKeys();
  const order = new Order();
  const used: Line[] = [];
  const items = tasksAmong(document).map((listed, index, all): PlanItem => {
    const place = lines[listed.index] as Line;
    const details = linesInside(lines, listed);
    const words = unwrapped(listed.words, details);
    const title = titleFrom(plain(words).replace(/:$/, ''));
    const mark = markOf(words) ?? statusIn(details) ?? sections[listed.index]?.mark;
    const item: PlanItem = {
      key: unique(title, place),
      name: '',
      place,
      title,
      body: title.endsWith('…')
        ? `${listed.words}\n${bodyOf(details)}`.trim()
        : bodyOf(details.slice(wrappedIn(details).length)),
      labels: [],
      after: [],
      ...standingOf(mark, place, title, tally),
    };
    if (listed.isNumbered) item.after = order.add(item);
    if (listed.isNumbered && index === 0 && all.length > 1) tally.add('implied-order', place);
    for (const line of [place, ...details]) used.push(line);
    return item;
  });
  return items.length > 0 ? { items, identity: 'title', used } : undefined;
}

/** Any document has lists, so a list is taken for work only where the file's name or its place in the file says so. */
function tasksAmong({ path, lines, sections, title }: Document): ListItem[] {
  const outermost = listItemsOf(lines).filter(({ parent, words }) => !parent && words);
  const candidates = outermost.filter(({ index }) => {
    const { topic, mark } = sections[index] ?? {};
    return topic !== 'checks' && topic !== 'background' && mark !== 'dropped';
  });
  if (OF_TODOS.test(basename(path)) || OF_TODOS.test(title?.text ?? '')) return candidates;
  const chapters = headingsOf(lines).filter((heading) => heading !== title);
  const underWork = candidates.filter(({ index }) => sections[index]?.topic === 'work');
  const opening = candidates.filter(({ index }) => index < (chapters[0]?.index ?? Infinity));
  const before = lines.slice(title ? title.index + 1 : 0, opening[0]?.index);
  const isBare = chapters.length === 0 && before.filter(({ text }) => /\p{L}/u.test(text)).length <= 1;
  const numbered = (list: ListItem[]): ListItem[] => list.filter(({ isNumbered }) => isNumbered);
  const lists = [numbered(underWork), underWork, numbered(opening), isBare ? opening : []];
  const list = lists.find((each) => each.length > 0) ?? [];
  const isOneList = !lines.slice(list[0]?.index, list.at(-1)?.index).some(({ heading }) => heading);
  return isOneList ? list : [];
}
