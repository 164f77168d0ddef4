// The steps that are the same for every format of plan, once its reader has turned it into items.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkFields } from '../../actions/tasks/definition.js';
import { HandoffError } from '../../errors.js';
import type { Definition } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../../limits.js';
import { decodeText } from '../../workspace/input.js';
import { pathInWorktree, portableText } from '../../workspace/portable.js';
import type { Importer } from '../changes.js';
import { Tally } from '../unmapped.js';
import type { Origin } from './match.js';
import { faultIn, type PlanItem, type Reader } from './plan.js';
import { changesOf } from './steps.js';

export const READERS = {
  markdown: () => import('./markdown.js'),
  taskmaster: () => import('./taskmaster.js'),
  backlog: () => import('./backlog.js'),
  github: () => import('./github.js'),
} satisfies Record<string, () => Promise<{ read: Reader }>>;

/** Matches a folder or file inside a backlog, so that importing a part of it counts as importing the same backlog. */
const PART_OF_BACKLOG = /(\/archive)?\/(tasks|completed|drafts|archive)(\/[^/]+\.md)?$/;

export interface PlanInput {
  format: keyof typeof READERS;
  /** The file or folder as the user named it. */
  path: string | undefined;
  files: { path: string; content: Uint8Array }[];
}

export async function planImporter(context: Context, input: PlanInput, shared: Partial<Definition>): Promise<Importer> {
  const { format, path, files } = input;
  const tally = new Tally();
  const texts = files.map((file) => ({ path: file.path, text: decodeText(file.content, file.path) }));
  const plan = await (await READERS[format]()).read(texts, tally);
  assertItemsWithin('the plan', plan.items.length, LIMITS.importedLines);
  const items = plan.items.map((item) => checked(context, item));
  const inside = path === undefined ? undefined : pathInWorktree(context.repository, path);
  const spec = format === 'markdown' && inside ? { spec: inside } : {};
  const time = context.now().toISOString();
  const source = { ...originOf(context, input, items), format, time, shared: { ...shared, ...spec } };
  return {
    tombstones: 0,
    unmapped: tally.summary(),
    parts: new Map(
      items.map(({ title, body, labels, name, notes }, index) => [index, { title, body, labels, name, notes }]),
    ),
    faultOf: (index, { code, hint }, message) => faultIn((items[index] as PlanItem).place, code, message, hint),
    changes: (board, size, more) => changesOf(board, size, { ...plan, items }, source, more),
  };
}

function originOf({ repository, home }: Context, { format, path }: PlanInput, items: PlanItem[]): Origin {
  const root = repository.root ?? repository.gitDir;
  const exists = (known: string): boolean =>
    existsSync(
      resolve(
        root,
        known.replace(/^~(?=\/)/, () => home ?? '~'),
      ),
    );
  // gh's output is saved under any name, so only its issues tell which tracker it is.
  if (format === 'github') return { exists, path: /\S+(?=\/issues\/\d+$)/.exec(items[0]?.body ?? '')?.[0] ?? '' };
  if (path === undefined) return { exists, path: '' };
  const known =
    pathInWorktree(repository, path) ??
    portableText(repository, home, resolve(root, repository.folder, path)).replaceAll('\\', '/');
  return { exists, path: format === 'backlog' ? known.replace(PART_OF_BACKLOG, '') : known };
}

/** Checks an item, and gives it with its text as it will be stored, so that a repeated import can compare the two. */
function checked(context: Context, item: PlanItem): PlanItem {
  const { file, line } = item.place;
  const portable = (text: string): string =>
    /[\\/]/.test(text) ? portableText(context.repository, context.home, text) : text;
  try {
    const { priority, labels } = item;
    const fields = checkFields(context, { title: portable(item.title), body: portable(item.body), priority, labels });
    for (const { text } of item.notes ?? []) assertBytesWithin('a comment', text, LIMITS.text);
    const notes = item.notes?.map((note) => ({ ...note, text: portable(note.text) }));
    return { ...item, ...(fields as Pick<PlanItem, 'title' | 'body'>), notes, place: { file, line } };
  } catch (error) {
    throw error instanceof HandoffError ? faultIn(item.place, error.code, error.message) : error;
  }
}
