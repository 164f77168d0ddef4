// Ralph's prd.json: user stories, each with its acceptance criteria and whether it passes.
import { basename } from 'node:path';
import { titleFrom } from '../../actions/tasks/definition.js';
import type { Tally } from '../unmapped.js';
import { Json } from './json-tree.js';
import { countContradiction, markNamed, markOf, standingOf } from './marks.js';
import { orderIfUnstated } from './order.js';
import {
  faultIn,
  type Plan,
  type PlanItem,
  type SourceFile,
  type Standing,
  sections,
  stateOf,
  uniqueKeys,
} from './plan.js';

/** Any other field of a story goes into its task's body, under its own name. */
const FIELDS = /^(id|title|description|acceptanceCriteria|notes|priority|passes|status|dependsOn|dependencies)?$/;

export function read([file]: SourceFile[], tally: Tally): Plan {
  const root = Json.parse(file as SourceFile);
  const stories = [root.get('userStories'), root.get('stories')].find(({ type }) => type === 'array')?.items;
  if (!stories) throw faultIn(root.place, 'malformed-plan', "it has no list of 'userStories', as Ralph writes");
  const unique = uniqueKeys(tally);
  // A story's priority is its place in the order of work. One without a number comes last.
  const rankOf = (story: Json): number => Number(/^\d{1,9}(\.\d+)?$/.exec(story.get('priority').text)?.[0] ?? 1e9);
  stories.sort((one, other) => rankOf(one) - rankOf(other));
  const items = stories.map((story): PlanItem => {
    const { place } = story;
    const id = story.get('id').text.trim();
    const title = story.get('title').text.trim();
    if (!title) throw faultIn(place, 'malformed-plan', "the story has no 'title'");
    const others = story.entries.filter(([name]) => !FIELDS.test(name));
    const links = [...story.get('dependsOn').items, ...story.get('dependencies').items];
    return {
      key: unique(id || title, place),
      name: /^\d*$/.test(id) ? '' : id,
      place,
      title,
      body: sections({
        '': story.get('description').text,
        'Acceptance criteria': textOf(story.get('acceptanceCriteria')),
        Notes: textOf(story.get('notes')),
        ...Object.fromEntries(others.map(([name, value]) => [name, textOf(value)])),
      }),
      labels: [],
      after: links.map(({ text }) => ({ key: text.trim() })),
      ...standingOfStory(story, title, tally),
    };
  });
  orderIfUnstated(items, tally);
  const description = root.get('description');
  const names = [description, root.get('project'), root.get('name')].map(({ text }) => text.trim());
  return {
    items,
    identity: 'title-or-key',
    goal: {
      title: titleFrom(names.find(Boolean)?.split(' - ')[0] ?? basename((file as SourceFile).path)),
      context: description.text ? [{ place: description.place, text: description.text }] : [],
      acceptance: [],
    },
  };
}

function textOf(value: Json): string {
  return value.type === 'array' ? value.items.flatMap(({ text }) => (text ? `- ${text}` : [])).join('\n') : value.text;
}

function standingOfStory(story: Json, title: string, tally: Tally): Standing {
  const passes = story.get('passes');
  const status = story.get('status').text;
  const stated = stateOf(status, story.place, tally);
  if (passes.type && passes.type !== 'null' && passes.flag === undefined)
    throw faultIn(passes.place, 'malformed-plan', "'passes' must be true or false");
  if (status && passes.flag !== undefined && passes.flag !== (stated.state === 'done') && stated.state !== 'abandoned')
    countContradiction(passes.place, title, tally);
  if (passes.flag) return { state: 'done' };
  if (stated.state !== 'open') return stated;
  // Only 'passes' finishes a story.
  const flagged = story.entries
    .map(([name, { flag }]) => flag && markNamed(name))
    .find((mark) => mark && mark !== 'done');
  return standingOf(flagged || markOf(title.slice(0, 2000)), story.place, title, tally);
}
