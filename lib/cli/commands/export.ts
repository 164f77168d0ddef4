import { exportTasks } from '../../importing/export.js';
import { printableJson } from '../../views/text.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Tasks',
  summary: 'Print every task as JSON Lines',
  description:
    "Each line is a task as 'git handoff show --json' gives it, and under 'meta' the fields that its import kept.",
  reads: 'the ledger',
  writes: 'nothing',
  examples: ['git handoff export > tasks.jsonl'],
  async run(_input, invocation) {
    const data = await invocation.perform('export', exportTasks, {});
    const tasks = invocation.output.json ? [] : data.tasks;
    // The text is given as bytes, since all of it may be more than one string can hold.
    return { data, text: Buffer.concat(tasks.map((task) => Buffer.from(`${printableJson(task)}\n`))) };
  },
});
