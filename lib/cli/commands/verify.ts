import { verify } from '../../upkeep/verify.js';
import { lines, plural, shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';

export default defineCommand({
  group: 'Store',
  summary: 'Check every signature, rule and report, without the cache',
  description: 'It needs no key, and exits 1 if it finds a problem.',
  reads: 'the whole ledger and every report',
  writes: 'nothing',
  examples: ['git handoff verify'],
  async run(_, invocation) {
    const data = await verify(await invocation.connect());
    const { valid, store, commits, envelopes, reports, problems } = data;
    const checked = `${plural(commits, 'commit')}, ${plural(envelopes, 'envelope')} and ${plural(reports.intact, 'report')}`;
    const found = problems.map(({ message, hint }) => lines(`problem: ${message}`, hint && `  hint: ${hint}`));
    return {
      data,
      text: lines(
        ...found,
        valid
          ? `Verified ${checked} in store ${shortId(store ?? '')}.`
          : `Found ${plural(problems.length, 'problem')}.`,
      ),
      exit: valid ? 0 : 1,
    };
  },
});
