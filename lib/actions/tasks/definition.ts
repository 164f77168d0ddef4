// Builds and checks a task's definition from a request.
import { invalid } from '../../errors.js';
import type { Definition } from '../../generated/types.js';
import { assertLabel } from '../../ledger/admission.js';
import type { Context } from '../../ledger/context.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../../limits.js';
import type { Board } from '../../model/board.js';
import { splitWords } from '../../model/command-line.js';
import { sameCommand } from '../../model/rules/evidence.js';
import { portableCommand, requirePathInWorktree } from '../../workspace/portable.js';
import { findTask } from '../find-task.js';
import { requireText } from '../task-write.js';

/** A field that is given replaces the old value, and null clears it. */
export interface DefinitionFields {
  title?: string;
  body?: string;
  /** 0, the most urgent, to 4. */
  priority?: number;
  labels?: string[];
  /** Tasks that must end first. */
  after?: string[];
  parent?: string | null;
  /** The path of a file that describes the task. */
  spec?: string | null;
  /** Command lines that must pass, in the caller's folder, before the task is done. */
  require?: string[];
  requireScan?: Definition['scan'];
}

export const BLANK_DEFINITION: Definition = {
  title: '',
  body: '',
  priority: 2,
  labels: [],
  after: [],
  parent: null,
  spec: null,
  commands: [],
  scan: null,
};

/** Checks the fields that need no board, and returns them as they are stored. */
export function checkFields(context: Context, fields: DefinitionFields): Partial<Definition> {
  const { title, body, priority, labels, after, spec, require: commands, requireScan } = fields;
  const checked: Partial<Definition> = {};
  if (title !== undefined) checked.title = requireText('title', title, LIMITS.title);
  if (body !== undefined) {
    assertBytesWithin('body', body, LIMITS.text);
    checked.body = body;
  }
  if (priority !== undefined) {
    if (![0, 1, 2, 3, 4].includes(priority))
      throw invalid('invalid-field', 'priority must be 0, 1, 2, 3 or 4', { data: { field: 'priority' } });
    checked.priority = priority;
  }
  for (const [field, list] of Object.entries({ labels, after, require: commands }))
    assertItemsWithin(field, list?.length ?? 0);
  for (const label of labels ?? []) assertLabel('a label', label);
  if (labels) checked.labels = [...new Set(labels)];
  if (spec !== undefined) checked.spec = spec === null ? null : requirePathInWorktree(context.repository, spec, 'spec');
  if (commands) {
    checked.commands = commands
      .map((line) => splitWords(requireText('require', line, LIMITS.commandLine), 'a required command'))
      .map((words) => portableCommand(context.repository, context.home, words))
      .filter((command, index, all) => all.findIndex((other) => sameCommand(command, other)) === index);
  }
  if (requireScan !== undefined) checked.scan = requireScan;
  return checked;
}

/** The fields that name other tasks, as identities. */
export function resolveLinks(board: Board, { after, parent }: DefinitionFields): Partial<Definition> {
  return {
    ...(after && { after: [...new Set(after.map((name) => findTask(board, name).uid))] }),
    ...(parent !== undefined && { parent: parent === null ? null : findTask(board, parent).uid }),
  };
}

/** A title for a task that is made from longer text, which is kept whole elsewhere. */
export function titleFrom(text: string): string {
  const characters = [...(text.trim().split('\n')[0] as string)];
  return characters.length > 120 ? `${characters.slice(0, 119).join('')}…` : characters.join('');
}
