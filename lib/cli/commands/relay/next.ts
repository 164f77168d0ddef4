import { invalid } from '../../../errors.js';
import { shellLine } from '../../../model/command-line.js';
import { nextStage } from '../../../relay/answer.js';
import { stageText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';
import { toggle, WRITE_FLAGS, writeOptions } from '../../flags.js';

const EXIT = { complete: 0, question: 1, decline: 1, failure: 1, unknown: 7 } as const;

export default defineCommand({
  group: 'Relay',
  summary: 'Run your agent on the next stage, once',
  description:
    'A stage is never run twice. Any disposition but complete stops the relay for good: it exits 1 for a question, a decline or a failure, and 7 if the run timed out or was interrupted.',
  operands: ['[RELAY]'],
  flags: { yes: toggle('Start the agent, which may spend model requests'), ...WRITE_FLAGS },
  reads: "the ledger, git's config, and the principal's memory and checkpoint",
  writes: 'the ledger, and a private receipt and checkpoint',
  examples: ['git handoff relay next guide --yes'],
  async run({ flags, operands }, invocation) {
    if (!flags.yes) {
      const preview = shellLine(['git', 'handoff', 'relay', 'preview', ...operands]);
      throw invalid('usage', 'this starts an agent, so --yes is required', {
        hint: `to see what it would run: ${preview}`,
      });
    }
    const stop = new AbortController();
    const onStart = ({ stage, runner }: { stage: string; runner: string }): void => {
      invocation.interruptions(stop);
      if (process.stderr.isTTY) invocation.output.tell(`Running stage '${stage}' (${runner})...`);
    };
    const request = { relay: operands[0], ...writeOptions(flags) };
    const data = await nextStage(await invocation.connect(), request, { signal: stop.signal, onStart });
    return { data, text: stageText(data), exit: EXIT[data.stage.disposition] };
  },
});
