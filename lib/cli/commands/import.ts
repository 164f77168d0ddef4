import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ignoring } from '../../files.js';
import { FORMATS, IMPORT_FORMATS, usualFormatOf } from '../../importing/formats.js';
import { type ImportRequest, importTasks } from '../../importing/import.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../../limits.js';
import { shellLine } from '../../model/command-line.js';
import { importText } from '../../views/import-text.js';
import { defineCommand } from '../command.js';
import { oneOf, repeatable, required, toggle, WRITE_FLAGS, writeOptions } from '../flags.js';
import type { Invocation } from '../invocation.js';

export default defineCommand({
  group: 'Tasks',
  summary: "Bring in a plan or another tracker's issues, in one commit",
  description:
    'Repeating it adds what is new, and leaves started work alone. A fault is named by its file and line, and then nothing is written. No file brings a command with it.',
  operands: ['FILE'],
  flags: {
    from: oneOf("The file's format, where its name does not tell", IMPORT_FORMATS),
    require: repeatable('A command that each of its tasks must pass'),
    'dry-run': toggle('Draw the plan, and write nothing'),
    ...WRITE_FLAGS,
  },
  reads: "the file, Backlog.md's folder, or standard input for '-', and the ledger",
  writes: 'the ledger',
  examples: [
    'git handoff import docs/plan.md --dry-run',
    'git handoff import --from taskmaster .taskmaster/tasks/tasks.json --require "npm test"',
    'git handoff import --from backlog backlog',
  ],
  async run({ flags, operands: [path = ''] }, invocation) {
    const from = required('--from', flags.from ?? usualFormatOf(path));
    const { mostBytes, readsFolder } = FORMATS[from];
    const isFolder = readsFolder && ignoring([], () => statSync(path).isDirectory());
    const content = await (isFolder
      ? readFolder(path, invocation)
      : invocation.readBytes(path, 'the imported file', mostBytes));
    const request = {
      from,
      content,
      path: path === '-' ? undefined : path,
      require: flags.require,
      dryRun: flags['dry-run'],
    };
    const data = await importTasks(await invocation.connect(), { ...request, ...writeOptions(flags) });
    const options = [
      ...(flags.from ? ['--from', from] : []),
      ...(flags.require ?? []).flatMap((command) => ['--require', command]),
    ];
    const again = shellLine(['git', 'handoff', 'import', path, ...options]);
    const next = data.open > 0 ? 'git handoff run' : 'git handoff status';
    return { data, text: importText(data, invocation.output.columns), next: flags['dry-run'] ? again : next };
  },
});

async function readFolder(folder: string, invocation: Invocation): Promise<ImportRequest['content']> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.md$/i.test(name));
  assertItemsWithin('the folder', names.length, LIMITS.importedLines);
  const files = [];
  let size = 0;
  for (const name of names) {
    const path = join(folder, name).replaceAll('\\', '/');
    const content = await invocation.readBytes(path, path, LIMITS.importedLine);
    size += content.length;
    assertBytesWithin('the folder', size, LIMITS.importedPlan);
    files.push({ path, content });
  }
  return files;
}
