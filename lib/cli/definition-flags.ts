// The flags with which `add` and `edit` describe a task.
import type { InferredOptionTypes } from 'yargs';
import type { DefinitionFields } from '../actions/tasks/definition.js';
import type { TaskMarks } from '../actions/tasks/marks.js';
import { LIMITS } from '../limits.js';
import { atMostOne, choose, repeatable, text, valued, wholeNumber } from './flags.js';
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
  'require-scan': valued(
    "What a scan must conclude before 'done': overlap or clear, and perhaps of which repositories, as in clear:.,../api",
    (value) => {
      const [, conclusion = '', paths] = /^([^:]*)(?::(.*))?$/s.exec(value) ?? [];
      return {
        conclusion: choose(conclusion, ['overlap', 'clear']),
        paths: paths?.split(',').map((path) => path.trim()),
      };
    },
  ),
  'defer-until': text('Keep it out of the queue until this date or time'),
  'found-during': text('The task during which it came to light'),
};

export async function definitionFields(
  flags: InferredOptionTypes<typeof DEFINITION_FLAGS>,
  invocation: Invocation,
): Promise<DefinitionFields & TaskMarks> {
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
    requireScan: flags['require-scan']?.conclusion,
    scanRepositories: flags['require-scan']?.paths,
    deferUntil: flags['defer-until'],
    foundDuring: flags['found-during'],
  };
}
