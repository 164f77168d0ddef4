import { LIMITS } from '../../../limits.js';
import { importRelay } from '../../../relay/exchange.js';
import { whatNext } from '../../../relay/text.js';
import { parseJson } from '../../../shapes.js';
import { plural } from '../../../views/text.js';
import { decodeText } from '../../../workspace/input.js';
import { defineCommand } from '../../command.js';
import { required, text, WRITE_FLAGS, writeOptions } from '../../flags.js';

export default defineCommand({
  group: 'Relay',
  summary: "Record the new stages in your peer's export",
  description: 'It starts nothing. An export with nothing new returns the first receipt, and writes nothing.',
  operands: ['[RELAY]'],
  flags: { input: text("The peer's export, or '-'"), ...WRITE_FLAGS },
  reads: 'the export and the ledger',
  writes: 'the ledger',
  examples: ['git handoff relay import guide --input draft.json'],
  async run({ flags, operands: [relay] }, invocation) {
    const bytes = await invocation.readBytes(required('--input', flags.input), 'the export', LIMITS.relayExport);
    const document = parseJson(decodeText(bytes, 'the export'), 'the export', LIMITS.jsonValues);
    const data = await importRelay(await invocation.connect(), { relay, document, ...writeOptions(flags) });
    const done = data.imported > 0 ? `Imported ${plural(data.imported, 'stage')}.` : 'Nothing in it is new.';
    return { data, text: `${done}\n${whatNext(data.relay)}` };
  },
});
