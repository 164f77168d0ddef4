import { LIMITS } from '../../../limits.js';
import { replyToStage } from '../../../relay/answer.js';
import { stageText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';
import { oneOf, required, text, WRITE_FLAGS, writeOptions } from '../../flags.js';

export default defineCommand({
  group: 'Relay',
  summary: 'Give the next stage yourself, without an agent',
  description: 'Any disposition but complete, the default, stops the relay for good.',
  operands: ['[RELAY]'],
  flags: {
    'text-file': text("The reply, or '-'"),
    disposition: oneOf('How the stage ended', ['complete', 'question', 'decline', 'failure', 'unknown']),
    ...WRITE_FLAGS,
  },
  reads: 'the reply and the ledger',
  writes: 'the ledger, and a private checkpoint',
  examples: ['git handoff relay reply guide --text-file review.md'],
  async run({ flags, operands: [relay] }, invocation) {
    const reply = await invocation.readText(required('--text-file', flags['text-file']), 'the reply', LIMITS.text);
    const request = { relay, text: reply, disposition: flags.disposition, ...writeOptions(flags) };
    const data = await replyToStage(await invocation.connect(), request);
    return { data, text: stageText(data) };
  },
});
