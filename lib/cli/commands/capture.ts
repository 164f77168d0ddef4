import { capture } from '../../actions/evidence/capture.js';
import { formatBytes, LIMITS } from '../../limits.js';
import { defineCommand } from '../command.js';
import { duration, HOLDER_FLAGS, holderOptions, text, toggle } from '../flags.js';

export default defineCommand({
  group: 'Evidence',
  summary: 'Run a command, and keep its exact output as evidence',
  description:
    'Standard output and standard error are kept as one stream, in order. It exits 1 unless the command passed.',
  operands: ['[ID]'],
  trailing: 'COMMAND...',
  flags: {
    file: text("Attach this file, or '-', instead; it never counts as a pass"),
    private: toggle("Keep the report's bytes on this machine"),
    timeout: duration('End the command, and all that it started, after this long'),
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger and the working files',
  writes: 'the report, the ledger and a git note; the command itself may write anything',
  examples: ['git handoff capture login -- npm test', 'git handoff capture login --file screenshot.png'],
  async run({ flags, operands: [task], trailing }, invocation) {
    const { output } = invocation;
    const request = {
      task,
      command: trailing.length > 0 ? trailing : undefined,
      file: flags.file,
      private: flags.private,
      timeoutMs: flags.timeout,
      ...holderOptions(flags),
    };
    const stop = new AbortController();
    const data = await capture(await invocation.connect(), request, {
      signal: stop.signal,
      onStart: () => invocation.interruptions(stop),
      onOutput: (chunk) => output.passThrough(chunk),
      readFile:
        flags.file === '-' ? (): Promise<Buffer> => invocation.readBytes('-', 'the report', LIMITS.report) : undefined,
    });
    const { kind, outcome, passed, bytes, sha256 } = data.report;
    const verb = data.receipt.replayed ? 'Already captured' : 'Captured';
    // Standard output belongs to the command.
    if (!output.json) output.tell(`${verb} for '${data.task.id}': ${outcome}, ${formatBytes(bytes)}, report ${sha256}`);
    return { data, text: '', exit: passed || kind === 'file' ? 0 : 1 };
  },
});
