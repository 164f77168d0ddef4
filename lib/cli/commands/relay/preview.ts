import { previewStage } from '../../../relay/plan.js';
import { previewText } from '../../../relay/text.js';
import { defineCommand } from '../../command.js';

export default defineCommand({
  group: 'Relay',
  summary: 'Show the next stage, its exact prompt and its bounds',
  description: 'It asks the agent whether it is logged in, and makes no model request.',
  operands: ['[RELAY]'],
  reads: "the ledger, git's config, and the principal's memory and checkpoint",
  writes: 'nothing',
  examples: ['git handoff relay preview guide'],
  async run({ operands: [relay] }, invocation) {
    const data = await previewStage(await invocation.connect(), { relay });
    return { data, text: previewText(data) };
  },
});
