import { list } from '../../actions/tasks/list.js';
import { HandoffError, invalid } from '../../errors.js';
import { HOOK_FILES } from '../../generated/hooks.js';
import { ALL_STATES } from '../../model/state.js';
import { defineCommand } from '../command.js';
import type { Invocation } from '../invocation.js';
import { completions } from '../manual/complete.js';

const SHELLS = ['bash', 'zsh', 'fish'] as const;
const OFFERED_TASKS = 2000;

export default defineCommand({
  group: 'Store',
  summary: 'Print a script that completes commands, flags and task names',
  operands: [SHELLS.join('|')],
  trailing: '',
  reads: 'nothing',
  writes: 'nothing',
  examples: ['source <(git handoff completion bash)', 'git handoff completion fish | source'],
  async run({ operands: [given], trailing: words }, invocation) {
    // The completion scripts call `completion candidates` to get their words.
    if (given === 'candidates') {
      const text = (await completions(invocation.commands, words, () => taskNames(invocation))).join('\n');
      return { data: { text }, text };
    }
    const shell = SHELLS.find((each) => each === given);
    if (!shell) throw invalid('usage', `the shell must be one of: ${SHELLS.join(', ')}`);
    const text = HOOK_FILES[`completion/${shell}`].trimEnd();
    return { data: { text }, text };
  },
});

async function taskNames(invocation: Invocation): Promise<string[]> {
  try {
    const { tasks } = await list(await invocation.connect(), { states: ALL_STATES, limit: OFFERED_TASKS });
    return tasks.map(({ id }) => id);
  } catch (error) {
    if (error instanceof HandoffError) return [];
    throw error;
  }
}
