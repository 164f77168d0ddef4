// Written from Cursor's documentation and its users' reports. It has never been run against the real program.
import { type Driver, watchedBound } from './runner.js';
import { noteAnswer, noteFailure, noteToolCall, noteToolResult, usageOf } from './transcript.js';

interface Event {
  type?: string;
  subtype?: string;
  session_id?: string;
  message?: { content?: { text?: string }[] };
  /** Its one key names the tool, such as `shellToolCall`. */
  tool_call?: Record<string, { args?: object; result?: { success?: { stdout?: string }; error?: unknown } }>;
  is_error?: boolean;
  result?: string;
  usage?: { inputTokens?: number; cacheReadTokens?: number; cacheWriteTokens?: number; outputTokens?: number };
}

const UNCONFINED = { write: [], read: ['--mode', 'ask'], none: ['--mode', 'ask'] };
const UNASKED = ['--force', '--sandbox', 'disabled'];
const CONFINED = { write: [...UNASKED, '--approve-mcps'], read: UNASKED, none: UNCONFINED.none };

export const cursor: Driver<Event> = {
  bound: watchedBound('Cursor'),

  // It has no option that allows single commands, so outside a sandbox the user's settings alone say which may run.
  commandFor: ({ access, isConfined, resume }, own) => ({
    args: [
      ...['-p', '--output-format', 'stream-json', '--trust'],
      ...own,
      ...(isConfined ? CONFINED : UNCONFINED)[access],
      ...(resume ? ['--resume', resume] : []),
    ],
  }),

  // A failure may have no event, only an exit status and a line of standard error.
  reader:
    (transcript) =>
    ({ type, subtype, session_id, message, tool_call = {}, is_error, result, usage }) => {
      transcript.session ??= session_id ?? null;
      if (type === 'assistant') noteAnswer(transcript, message?.content?.map(({ text }) => text).join(''));
      if (type === 'tool_call' && subtype === 'started') {
        const [name, call] = Object.entries(tool_call)[0] ?? [];
        noteToolCall(transcript, name?.replace(/ToolCall$/, ''), call?.args);
      }
      if (type === 'tool_call' && subtype === 'completed') {
        const { success, error } = Object.values(tool_call)[0]?.result ?? {};
        noteToolResult(transcript, error ?? success?.stdout, error !== undefined);
      }
      if (type !== 'result') return;
      if (usage)
        transcript.usage = usageOf(
          [usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens],
          usage.outputTokens,
        );
      if (subtype !== 'success' || is_error) return noteFailure(transcript, result || String(subtype));
      transcript.end = 'finished';
      // The result joins every message of the turn, so the last one is the better reply.
      transcript.message ||= result ?? '';
    },
};
