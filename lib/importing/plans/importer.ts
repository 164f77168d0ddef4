// The steps that are the same for every format of plan, once its reader has turned it into items.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { checkFields } from '../../actions/tasks/definition.js';
import { HandoffError } from '../../errors.js';
import type { Definition } from '../../generated/types.js';
import type { Context } from '../../ledger/context.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../../limits.js';
import { decodeText } from '../../workspace/input.js';
import { pathInWorktree, portableText } from '../../workspace/portable.js';
import type { Importer } from '../changes.js';
import { FORMATS, type FormatName } from '../formats.js';
import { type Place, Tally } from '../unmapped.js';
import { contextOf, withinLimit } from './goal.js';
import { MARKED } from './marks.js';
import type { Origin } from './match.js';
import { faultIn, type Passage, type Plan, type PlanItem, type Reader, type SourceFile } from './plan.js';
import { changesOf } from './steps.js';

export interface PlanInput {
  format: FormatName;
  /** The file or folder as the user named it. */
  path: string | undefined;
  files: { path: string; content: Uint8Array }[];
}

export async function planImporter(
  context: Context,
  reader: Reader,
  input: PlanInput,
  shared: Partial<Definition>,
): Promise<Importer> {
  const { format, path, files } = input;
  const texts = files.map((file) => ({ path: file.path, text: decodeText(file.content, file.path) }));
  const tally = new Tally();
  const read = await reader([...texts, ...companionsOf(context, input, tally)], tally);
  const plan = checked(context, read, tally);
  const inside = path === undefined ? undefined : pathInWorktree(context.repository, path);
  const spec = FORMATS[format].isSpec && inside ? { spec: inside } : {};
  const time = context.now().toISOString();
  const source = { ...originOf(context, input, plan.items), format, time, shared: { ...shared, ...spec } };
  const parts = partsOf(plan, { file: files[0]?.path ?? '', line: 1 });
  return {
    tombstones: 0,
    unmapped(judged) {
      // A mark changes no task that is here already, so the reply must not say that it did.
      const unheeded = judged.linesOf('changed-state');
      return tally.summary((kind, line) => !(MARKED.includes(kind) && unheeded.has(line)));
    },
    parts: new Map(parts.map(({ fields }, index) => [index, fields])),
    faultOf: (index, { code, hint }, message) => faultIn(parts[index]?.place as Place, code, message, hint),
    changes: (board, size, more) => changesOf(board, size, plan, source, more),
  };
}

/** A link is not followed, as it could bring any file of this machine into a store that is shared. */
function companionsOf({ repository }: Context, { format, path }: PlanInput, tally: Tally): SourceFile[] {
  if (path === undefined) return [];
  const folder = dirname(resolve(repository.root ?? repository.gitDir, repository.folder, path));
  return (FORMATS[format].companions?.get(basename(path)) ?? []).flatMap((name) => {
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (!stats) return [];
    const shown = join(dirname(path), name);
    if (stats.isFile() && stats.size <= LIMITS.text)
      return { path: shown, text: decodeText(readFileSync(join(folder, name)), shown) };
    tally.add('unread-file', 1, name);
    return [];
  });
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
  const known =
    path === undefined
      ? ''
      : (pathInWorktree(repository, path) ??
        portableText(repository, home, resolve(root, repository.folder, path)).replaceAll('\\', '/'));
  return { exists, path: FORMATS[format].originOf?.(known, items) ?? known };
}

/** All the text that will be stored, for admission to check. The whole context comes last, so that a paragraph is named. */
function partsOf({ items, goal }: Plan, top: Place): { place: Place; fields: object }[] {
  const parts = items.map(({ place, title, body, labels, name, notes }) => ({
    place,
    fields: { title, body, labels, name, notes },
  }));
  if (!goal) return parts;
  const passages = [...goal.context, ...goal.acceptance].map(({ place, text }) => ({ place, fields: { text } }));
  return [...parts, ...passages, { place: top, fields: { title: goal.title, body: contextOf(goal) } }];
}

/** Checks a plan, and gives it with its text as it will be stored, so that a repeated import can compare the two. */
function checked(context: Context, { items, identity, goal }: Plan, tally: Tally): Plan {
  assertItemsWithin('the plan', items.length, LIMITS.importedLines);
  const stored = ({ place, text }: Passage): Passage => ({ place, text: portable(context, text) });
  return {
    items: items.map((item) => checkedItem(context, item)),
    identity,
    goal: goal && {
      title: portable(context, goal.title),
      context: withinLimit(goal.context, tally).map(stored),
      acceptance: goal.acceptance.map(stored),
    },
  };
}

function checkedItem(context: Context, item: PlanItem): PlanItem {
  const { file, line } = item.place;
  try {
    const { priority, labels } = item;
    const title = portable(context, item.title);
    const fields = checkFields(context, { title, body: portable(context, item.body), priority, labels });
    for (const { text } of item.notes ?? []) assertBytesWithin('a comment', text, LIMITS.text);
    const notes = item.notes?.map((note) => ({ ...note, text: portable(context, note.text) }));
    return { ...item, ...(fields as Pick<PlanItem, 'title' | 'body'>), notes, place: { file, line } };
  } catch (error) {
    throw error instanceof HandoffError ? faultIn(item.place, error.code, error.message) : error;
  }
}

function portable({ repository, home }: Context, text: string): string {
  return /[\\/]/.test(text) ? portableText(repository, home, text) : text;
}
