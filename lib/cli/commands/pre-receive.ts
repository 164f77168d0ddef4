import { LIMITS } from '../../limits.js';
import { preReceive } from '../../sharing/pre-receive.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: null,
  summary: "Check an incoming push; a server's pre-receive hook runs this",
  reads: 'the refs that git lists on standard input',
  writes: 'nothing but the cache',
  examples: ['git handoff pre-receive'],
  async run(_, invocation) {
    const updates = await invocation.readBytes('-', 'the list of refs', LIMITS.importedFile);
    return { data: await preReceive(await invocation.connect(), { updates: updates.toString() }), text: '' };
  },
});
