// Backlog.md's folder, with one Markdown file for each task. The folder that a file is in is part of its state.
import { basename } from 'node:path';
import { splitFrontMatter, withoutMarkers } from '../../actions/tasks/front-matter.js';
import type { Tally } from '../unmapped.js';
import { faultIn, type Plan, type PlanItem, priorityOf, type SourceFile, stateOf, uniqueKeys } from './plan.js';

/** Where an id is repeated, links lead to the task in the earliest of these. */
const FOLDERS = ['tasks', 'completed', 'drafts', 'archive'];

export async function read(files: SourceFile[], tally: Tally): Promise<Plan> {
  const unique = uniqueKeys(tally);
  const placed = files.map((file) => ({ ...file, folder: folderOf(file.path) }));
  placed.sort((one, other) => one.folder - other.folder || one.path.localeCompare(other.path, 'en', { numeric: true }));
  const read: { item: PlanItem; ordinal: number }[] = [];
  for (const { path, text, folder } of placed) {
    if (folder < 0 || /^readme\./i.test(basename(path))) continue;
    const place = { file: path, line: 1 };
    const { fields, markdown } = await splitFrontMatter(text, (line) =>
      faultIn({ file: path, line }, 'malformed-plan', 'the front matter is not valid YAML'),
    );
    const list = (name: string): string[] =>
      [fields[name]]
        .flat()
        .filter((each) => typeof each === 'string')
        .map((each) => each.trim())
        .filter(Boolean);
    const [id] = list('id');
    if (!id) {
      tally.add('no-id', place, basename(path));
      continue;
    }
    const linkTo = (other: string): string => {
      if (/^([a-z][\w-]*-)?\d+(\.\d+)*$/i.test(other)) return keyOf(other);
      const line = text.split('\n').findIndex((each) => each.includes(other)) + 1 || 1;
      throw faultIn({ file: path, line }, 'unreadable-dependency', `'${other}' is no id of a task`);
    };
    const key = unique(keyOf(id), place);
    const [parent] = [...list('parent_task_id'), ...list('parent')].map(linkTo);
    // A folded title keeps the spaces at the ends of its lines.
    const title = list('title')[0]?.replace(/\s+/g, ' ') ?? id;
    const item: PlanItem = {
      key,
      place,
      name: id + key.slice(keyOf(id).length),
      title,
      labels: list('labels'),
      body: withoutMarkers(markdown).trim(),
      priority: priorityOf(list('priority')[0] ?? ''),
      after: list('dependencies').map((other) => ({ key: linkTo(other) })),
      parent: parent ?? /^(.*)\.\d+$/.exec(keyOf(id))?.[1],
      ...standingIn(FOLDERS[folder], stateOf(list('status')[0] ?? '', place, tally)),
    };
    read.push({ item, ordinal: Number(list('ordinal')[0]) || Number.MAX_SAFE_INTEGER });
  }
  const items = read.sort((one, other) => one.ordinal - other.ordinal).map(({ item }) => item);
  // Titles identify tasks too, because an archived task's key changes when its id is given out again.
  return { items, identity: 'title-or-key' };
}

/** Its index in FOLDERS, or -1 for a document, a decision or a milestone. A lone file is a task. */
function folderOf(path: string): number {
  const [own = 'tasks', above] = path.split('/').slice(0, -1).reverse();
  if (
    ['docs', 'decisions', 'milestones'].some(
      (name) => path.split('/').slice(-3, -1).includes(name) && !FOLDERS.includes(own),
    )
  )
    return -1;
  return Math.max(0, FOLDERS.indexOf(above === 'archive' ? above : own));
}

/** An id's key is its number alone, since links keep the old prefix after it is changed. Drafts are numbered apart. */
function keyOf(id: string): string {
  const number = /\d+(\.\d+)*$/.exec(id)?.[0].replace(/\b0+(?=\d)/g, '') ?? id.toLowerCase();
  return /^draft/i.test(id) ? `draft-${number}` : number;
}

function standingIn(
  folder: string | undefined,
  stated: Pick<PlanItem, 'state' | 'reason'>,
): Pick<PlanItem, 'state' | 'reason'> {
  if (folder === 'tasks' || stated.state === 'done' || stated.state === 'abandoned') return stated;
  if (folder === 'completed') return { state: 'done' };
  return folder === 'drafts'
    ? { state: 'blocked', reason: 'it is a draft' }
    : { state: 'abandoned', reason: 'it was archived' };
}
