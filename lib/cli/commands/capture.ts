import { capture } from '../../actions/evidence/capture.js';
import type { EvidenceView } from '../../generated/types.js';
import { formatBytes, LIMITS } from '../../limits.js';
import { endOfOutput } from '../../views/output-text.js';
import { oneLine, shortId } from '../../views/text.js';
import { defineCommand } from '../command.js';
import { atMostOne, duration, HOLDER_FLAGS, holderOptions, text, toggle } from '../flags.js';

/** More than `endOfOutput` shows, so that it can tell that there was more. */
const TAIL_BYTES = 8192;

export default defineCommand({
  group: 'Evidence',
  summary: 'Run a command, and keep its exact output as evidence',
  description:
    'Standard output and standard error are kept as one stream, in order. It exits 1 unless the command passed.',
  operands: ['[ID]'],
  trailing: 'COMMAND...',
  flags: {
    required: toggle('Run each command that the task or the project requires, unless it has passed on these files'),
    quiet: toggle('Print one line for a pass, and the end of the output for a failure'),
    file: text("Attach this file, or '-', instead; it never counts as a pass"),
    private: toggle("Keep the report's bytes on this machine"),
    share: toggle('Share the report though it looks as if it holds a secret'),
    timeout: duration('End the command, and all that it started, after this long'),
    ...HOLDER_FLAGS,
  },
  reads: 'the ledger and the working files',
  writes: 'the report, the ledger and a git note; the command itself may write anything',
  examples: [
    'git handoff capture login -- npm test',
    'git handoff capture --required --quiet',
    'git handoff capture login --file screenshot.png',
  ],
  async run({ flags, operands: [task], trailing }, invocation) {
    const { output } = invocation;
    const command = trailing.length > 0 ? trailing : undefined;
    atMostOne({ '--required': flags.required, 'a command': command });
    atMostOne({ '--required': flags.required, '--file': flags.file });
    atMostOne({ '--private': flags.private, '--share': flags.share });
    const request = {
      task,
      private: flags.private,
      share: flags.share,
      timeoutMs: flags.timeout,
      ...holderOptions(flags),
    };
    const stop = new AbortController();
    let tail = Buffer.alloc(0);
    const streams = {
      signal: stop.signal,
      onStart: (): unknown => invocation.interruptions(stop),
      onOutput: (chunk: Buffer): void => {
        if (flags.quiet) tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
        else output.passThrough(chunk);
      },
    };
    // Standard output belongs to the command.
    const tell = (line: string): unknown => output.json || output.tell(line);
    const report = (said: string, { outcome, passed, bytes, sha256 }: EvidenceView): void => {
      const isCut = !passed && tail.length > 0;
      if (isCut) output.passThrough(Buffer.from(`${endOfOutput(tail)}\n`));
      tail = Buffer.alloc(0);
      tell(`${said}: ${outcome}, ${formatBytes(bytes)}, report ${shortId(sha256)}`);
      if (isCut) tell(`For the whole output, run: git handoff cat ${shortId(sha256)}`);
    };
    const performer = await invocation.performer();
    if (flags.required) {
      const { captureRequired } = await import('../../actions/evidence/capture-required.js');
      const data = await performer.perform('capture required', captureRequired, request, {
        ...streams,
        onReport: (each) => report(`Ran ${oneLine(each.label)}`, each),
      });
      for (const line of data.fresh) tell(`Passed on these files already: ${oneLine(line)}`);
      return { data, text: '', exit: data.passed ? 0 : 1 };
    }
    const { file } = flags;
    const readFile =
      file === undefined || command
        ? undefined
        : (): Promise<Buffer> => invocation.readBytes(file, 'the report', LIMITS.report);
    const data = await performer.perform('capture', capture, { ...request, command, file }, { ...streams, readFile });
    report(`${data.receipt.replayed ? 'Already captured' : 'Captured'} for '${data.task.id}'`, data.report);
    return { data, text: '', exit: data.report.passed || data.report.kind === 'file' ? 0 : 1 };
  },
});
