// Task Master's tasks.json: `{tasks}`, or `{TAG: {tasks}}`, where ids count for each tag.
import type { Tally } from '../unmapped.js';
import { Json } from './json-tree.js';
import {
  faultIn,
  type Link,
  type Plan,
  type PlanItem,
  priorityOf,
  type SourceFile,
  sections,
  stateOf,
  uniqueKeys,
} from './plan.js';

const DEFAULT_TAG = 'master';

export function read([file]: SourceFile[], tally: Tally): Plan {
  const root = Json.parse(file as SourceFile);
  const all: [string, Json][] = root.get('tasks').type === 'array' ? [[DEFAULT_TAG, root]] : root.entries;
  const tags = all.filter(([, tag]) => tag.get('tasks').type === 'array');
  if (tags.length === 0)
    throw faultIn(root.place, 'malformed-plan', "it has no list of 'tasks', as Task Master writes");
  return { items: tags.flatMap(([tag, content]) => readTag(tag, content.get('tasks').items, tally)), identity: 'key' };
}

function readTag(tag: string, tasks: Json[], tally: Tally): PlanItem[] {
  const unique = uniqueKeys(tally);
  const keyOf = (id: string): string => `${tag}/${id}`;
  const itemOf = (task: Json, id: string, after: Link[], parent?: PlanItem): PlanItem => {
    const { place } = task;
    const text = (name: string): string =>
      task
        .get(name)
        .items.map((each) => each.text)
        .join('\n');
    if (!task.get('id').text) throw faultIn(place, 'malformed-plan', 'the task has no id');
    const key = unique(keyOf(id), place);
    let standing = stateOf(text('status'), place, tally);
    // An open subtask of an ended parent is abandoned, since Task Master would never offer it either.
    if (standing.state === 'open' && (parent?.state === 'done' || parent?.state === 'abandoned')) {
      tally.add('ended-parent', place, key);
      standing = { state: 'abandoned', reason: 'its parent had ended in Task Master' };
    }
    return {
      key,
      place,
      after,
      ...standing,
      parent: parent?.key,
      title: text('title'),
      name: `${tag === DEFAULT_TAG ? 'task' : tag}-${key.slice(tag.length + 1)}`,
      body: sections({
        '': text('description'),
        Details: text('details'),
        'Test strategy': text('testStrategy'),
        'Acceptance criteria': text('acceptanceCriteria'),
      }),
      priority: priorityOf(text('priority')) ?? parent?.priority,
      labels: tag === DEFAULT_TAG ? [] : [tag],
    };
  };
  const dependenciesOf = (task: Json): string[] =>
    task.get('dependencies').items.map(({ text, place }) => {
      if (!/^[\w.-]+$/.test(text.trim())) throw faultIn(place, 'unreadable-dependency', `'${text}' is no id of a task`);
      return text.trim();
    });

  return tasks.flatMap((task) => {
    const id = task.get('id').text;
    const parent = itemOf(
      task,
      id,
      dependenciesOf(task).map((other) => ({ key: keyOf(other) })),
    );
    // Some subtasks have their whole id, as 42.3.
    const ownId = ({ text }: Json): string => (text.startsWith(`${id}.`) ? text.slice(id.length + 1) : text);
    const subtasks = task.get('subtasks').items;
    const siblings = new Set(subtasks.map((subtask) => ownId(subtask.get('id'))));
    // A bare number is a sibling if there is one, and otherwise a task. The file does not say which it meant.
    const linkTo = (other: string): Link =>
      other.includes('.')
        ? { key: keyOf(other) }
        : { key: keyOf(siblings.has(other) ? `${id}.${other}` : other), isGuess: true };
    return [
      parent,
      ...subtasks.map((subtask) =>
        itemOf(subtask, `${id}.${ownId(subtask.get('id'))}`, dependenciesOf(subtask).map(linkTo), parent),
      ),
    ];
  });
}
