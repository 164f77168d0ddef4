// Cursor's plan, whose tasks are the `todos` of its front matter. The text below them holds for all.
import { titleFrom } from '../../actions/tasks/definition.js';
import { markOf, standingOf } from '../plans/marks.js';
import { orderIfUnstated } from '../plans/order.js';
import { faultIn, type PlanItem, stateOf, uniqueKeys } from '../plans/plan.js';
import type { Place, Tally } from '../unmapped.js';
import { frontMatterLength } from './lines.js';
import type { Document, Reading } from './sections.js';

/** Some of Cursor's ids are random or counted, and make poor names. */
const GENERATED_ID = /^([\da-f]{8}-[\da-f-]+|(todo|task)?-?\d+(-\w+)?)$/i;

/** Cursor also writes values that YAML wants in quotes, such as `content: Phase 1: Set up`. */
const UNQUOTED = /^([ -]*(?:name|overview|content): +)([^\s"'|>].*)$/gm;

export async function readTodos({ path, lines }: Document, tally: Tally): Promise<Reading | undefined> {
  const raws = lines.map(({ raw }) => raw.replaceAll('\u00a0', ' '));
  const source = raws.slice(1, Math.max(1, frontMatterLength(raws) - 1)).join('\n');
  if (!/^todos:(?! *\[ *\])/m.test(source)) return undefined;
  const { default: yaml } = await import('yaml');
  const isValid = yaml.parseDocument(source, { schema: 'failsafe' }).errors.length === 0;
  const mended = isValid ? source : source.replace(UNQUOTED, (_, lead, value) => lead + JSON.stringify(value));
  const lineCounter = new yaml.LineCounter();
  const placeAt = (offset = 0): Place => ({ file: path, line: lineCounter.linePos(offset).line + 1 });
  const front = yaml.parseDocument(mended, { schema: 'failsafe', lineCounter });
  if (front.errors[0])
    throw faultIn(
      placeAt(front.errors[0].pos[0]),
      'malformed-plan',
      'the front matter is not valid YAML',
      "put quotes around a value that holds ': '",
    );
  const textOf = (node: unknown): string => String((yaml.isScalar(node) ? node.value : node) ?? '').trim();
  const listOf = (node: unknown): unknown[] => (yaml.isSeq(node) ? node.items : textOf(node) ? [node] : []);
  const unique = uniqueKeys(tally);
  const items = listOf(front.get('todos', true)).map((todo): PlanItem => {
    const place = placeAt(yaml.isNode(todo) ? todo.range?.[0] : 0);
    const field = (name: string): unknown => (yaml.isMap(todo) ? todo.get(name) : undefined);
    const content = textOf(yaml.isScalar(todo) ? todo : field('content'));
    if (!content) throw faultIn(place, 'malformed-plan', "the todo has no 'content'");
    const id = textOf(field('id'));
    const title = titleFrom(content);
    const stated = stateOf(textOf(field('status')), place, tally);
    return {
      key: unique(id || title, place),
      name: GENERATED_ID.test(id) ? '' : id,
      place,
      title,
      body: title === content ? '' : content,
      labels: [],
      after: listOf(field('dependencies')).map((other) => ({ key: textOf(other) })),
      ...(stated.state === 'open' ? standingOf(markOf(content.slice(0, 2000)), place, title, tally) : stated),
    };
  });
  if (items.length === 0) return undefined;
  const keys = new Set(items.map(({ key }) => key));
  for (const { after, place } of items) {
    const unknown = after.find(({ key }) => !keys.has(key));
    if (unknown) throw faultIn(place, 'unreadable-dependency', `'${unknown.key}' names no todo of the plan`);
  }
  orderIfUnstated(items, tally);
  return {
    items,
    identity: 'title-or-key',
    used: [],
    title: textOf(front.get('name')),
    overview: textOf(front.get('overview')),
  };
}
