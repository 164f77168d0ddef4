// The flags with which `add` and `edit` describe a task.
import type { InferredOptionTypes } from 'yargs';
import type { DefinitionFields } from '../actions/tasks/definition.js';
import { LIMITS } from '../limits.js';
import { atMostOne, oneOf, repeatable, text, wholeNumber } from './flags.js';
import type { Invocation } from './invocation.js';

export const DEFINITION_FLAGS = {
  body: text('What the task is about'),
  'body-file': text("Read the body from a file, or '-'"),
  priority: wholeNumber('0, the most urgent, to 4 (default 2)'),
  label: repeatable('A label'),
  after: repeatable('A task that must end first'),
  parent: text('The task that this is part of'),
  spec: text('A Markdown file that describes the task'),
  require: repeatable("A command that must pass, in this folder, before 'done'"),
  'require-scan': oneOf("What a scan must conclude before 'done'", ['overlap', 'clear']),
};

export async function definitionFields(
  flags: InferredOptionTypes<typeof DEFINITION_FLAGS>,
  invocation: Invocation,
): Promise<DefinitionFields> {
  const { body, 'body-file': bodyFile, priority, label, after, parent, spec } = flags;
  atMostOne({ '--body': body, '--body-file': bodyFile });
  const fromFile = bodyFile === undefined ? undefined : await invocation.readText(bodyFile, 'body', LIMITS.text);
  return {
    body: fromFile ?? body,
    priority,
    labels: label,
    after,
    parent,
    spec,
    require: flags.require,
    requireScan: flags['require-scan'],
  };
}
