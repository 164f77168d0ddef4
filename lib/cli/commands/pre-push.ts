import { LIMITS } from '../../limits.js';
import { prePush } from '../../sharing/pre-push.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: null,
  summary: 'Check an outgoing push, and carry the store along; the pre-push hook runs this',
  operands: ['REMOTE', '[URL]'],
  reads: 'the refs that git lists on standard input',
  writes: 'as sync does, unless handoff.autoPush is false',
  examples: ['git handoff pre-push origin'],
  async run({ operands: [remote = ''] }, invocation) {
    const updates = await invocation.readBytes('-', 'the list of refs', LIMITS.importedFile);
    return { data: await prePush(await invocation.connect(), { remote, updates: updates.toString() }), text: '' };
  },
});
