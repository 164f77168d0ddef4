// What `gh issue list --json FIELDS` prints. Only `number` and `title` are needed.
import { HandoffError } from '../../errors.js';
import { toUtc } from '../beads-file.js';
import { linesOf } from '../markdown/lines.js';
import type { Tally } from '../unmapped.js';
import { Json } from './json-tree.js';
import { faultIn, type Link, type Plan, type PlanItem, priorityOf, type SourceFile } from './plan.js';

/** Without these, an issue would look ready, or done, when it is not. */
const TELLING_FIELDS = ['state', 'stateReason', 'blockedBy', 'parent', 'url'];
/** How many issues `gh issue list` gives unless it is asked for more. */
const DEFAULT_LIMIT = 30;
const STATED = /\b(?:blocked by|depends on)[*_:\s]+((?:#\d+(?:[\s,&]|and)*)+)/gi;

export function read([file]: SourceFile[], tally: Tally): Plan {
  const root = Json.parse(file as SourceFile);
  const seen = new Set<string>();
  const issues = root.items.filter((issue) => {
    const number = issue.get('number').text;
    if (!/^\d+$/.test(number))
      throw faultIn(
        issue.place,
        'malformed-plan',
        "the issue has no number; run 'gh issue list --json number,title,body,state,labels,url'",
      );
    if (seen.has(number)) tally.add('repeated-id', issue.place, `#${number}`);
    return !seen.has(number) && seen.add(number);
  });
  for (const field of TELLING_FIELDS)
    if (issues.length > 0 && issues.every((issue) => !issue.get(field).type))
      tally.add('missing-field', root.place, field);
  if (issues.length === DEFAULT_LIMIT) tally.add('short-list', root.place);
  // gh lists the newest first.
  issues.sort((one, other) => Number(one.get('number').text) - Number(other.get('number').text));
  const parents = new Map(
    issues.flatMap((issue) =>
      nodesOf(issue.get('subIssues')).map((child) => [keyOf(child, issue), keyOf(issue, issue)]),
    ),
  );
  return { items: issues.map((issue) => itemOf(issue, parents, tally)), identity: 'id' };
}

function itemOf(issue: Json, parents: Map<string, string>, tally: Tally): PlanItem {
  const { place } = issue;
  const text = (name: string): string => issue.get(name).text.replace(/\r\n?/g, '\n');
  const key = keyOf(issue, issue);
  const labels = nodesOf(issue.get('labels')).map((label) => label.get('name').text || label.text);
  const stated = [...proseOf(text('body')).matchAll(STATED)].flatMap(([, list = '']) => list.match(/\d+/g) ?? []);
  if (stated.length > 0) tally.add('prose-link', place, `#${text('number')}`);
  const blockers = nodesOf(issue.get('blockedBy'));
  if (Number(issue.get('blockedBy').get('totalCount').text) > blockers.length) tally.add('short-list', place, key);
  const after: Link[] = [
    ...blockers.map((other) => ({ key: keyOf(other, issue), isUnfinished: /^open$/i.test(other.get('state').text) })),
    ...stated.map((number) => ({ key: key.replace(/\d+$/, number), isGuess: true })),
  ];
  const isDropped = /not.planned|duplicate/i.test(text('stateReason'));
  const createdAt = toUtc('createdAt', text('createdAt'));
  return {
    key,
    place,
    labels,
    after,
    createdAt,
    name: `gh-${text('number')}`,
    title: text('title'),
    body: [text('body').trim(), text('url')].filter(Boolean).join('\n\n'),
    priority: labels
      .map((label) => (/^\d$/.test(label) ? undefined : priorityOf(label.replace(/^prio(rity)?\W*/i, ''))))
      .find((each) => each !== undefined),
    state: /^closed$/i.test(text('state')) ? (isDropped ? 'abandoned' : 'done') : 'open',
    parent: issue.get('parent').type === 'object' ? keyOf(issue.get('parent'), issue) : parents.get(key),
    notes: nodesOf(issue.get('comments')).flatMap((comment) => {
      const time = toUtc('createdAt', comment.get('createdAt').text) ?? createdAt ?? new Date(0).toISOString();
      const imported = {
        id: comment.get('id').text,
        author: comment.get('author').get('login').text || 'unknown',
        time,
      };
      const words = comment.get('body').text.replace(/\r\n?/g, '\n');
      return words.trim() ? { text: words, imported } : [];
    }),
  };
}

/** A body without its code and comments. One that is no sound Markdown is taken whole, as anyone may have written it. */
function proseOf(body: string): string {
  if (!/blocked by|depends on/i.test(body)) return '';
  try {
    return linesOf({ path: '', text: body })
      .map(({ text }) => text)
      .join('\n');
  } catch (error) {
    if (error instanceof HandoffError) return body;
    throw error;
  }
}

/** An issue of another repository gets a key that no item has, so it is not taken for ours of the same number. */
function keyOf(issue: Json, from: Json): string {
  const repositoryOf = (each: Json): string => each.get('url').text.replace(/\/issues\/\d+$/, '');
  const isElsewhere = repositoryOf(issue) && repositoryOf(from) && repositoryOf(issue) !== repositoryOf(from);
  return `${isElsewhere ? repositoryOf(issue) : ''}#${issue.get('number').text}`;
}

/** gh prints some lists bare, and others as GraphQL connections. */
function nodesOf(list: Json): Json[] {
  return (list.type === 'object' ? list.get('nodes') : list).items;
}
