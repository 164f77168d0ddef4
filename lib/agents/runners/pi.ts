import { join } from 'node:path';
import type { Driver } from './runner.js';
import { addUsage, noteAnswer, noteFailure, noteFinish, noteToolCall, noteToolResult, usageOf } from './transcript.js';
import { troubleIn } from './trouble.js';

interface Message {
  role?: string;
  stopReason?: string;
  errorMessage?: string;
  content?: { type?: string; text?: string }[];
  usage?: { input?: number; cacheRead?: number; cacheWrite?: number; output?: number; cost?: { total?: number } };
}

interface Event {
  type?: string;
  id?: string;
  message?: Message;
  toolName?: string;
  args?: object;
  result?: unknown;
  isError?: boolean;
  willRetry?: boolean;
}

const TOOLS = { write: [], read: ['--tools', 'read,grep,find,ls'], none: ['--no-tools'] };
/** The project's extensions are among the files that a reviewer is to judge, so only a worker loads them. */
const CONFINED = {
  write: ['--approve'],
  read: ['--no-approve', '--tools', 'read,grep,find,ls,bash'],
  none: TOOLS.none,
};

export const pi: Driver<Event> = {
  bound: { exact: true, how: 'an extension that aborts Pi before one more request, or any retry' },
  lostSession: /No session found matching/,

  commandFor({ access, isConfined, maxRequests, resume, fork, folder }, own) {
    const limiterPath = join(folder, 'limit.js');
    return {
      args: [
        ...['-p', '--mode', 'json'],
        ...own,
        ...(isConfined ? CONFINED : TOOLS)[access],
        ...(maxRequests ? ['-e', limiterPath] : []),
        ...(resume ? ['--session', resume] : []),
        ...(fork ? ['--fork', fork] : []),
      ],
      files: maxRequests ? { [limiterPath]: limiter(maxRequests) } : {},
    };
  },

  // Pi exits 0 after a failed request, so only its last message says how the turn ended.
  reader(transcript) {
    let last: Message | undefined;
    let requests = 0;
    transcript.requests = 0;
    return ({ type, id, message, toolName, args, result, isError, willRetry }) => {
      if (type === 'session') transcript.session ??= id ?? null;
      if (type === 'tool_execution_start') noteToolCall(transcript, toolName, args);
      if (type === 'tool_execution_end') noteToolResult(transcript, result, isError);
      if (type === 'message_end' && message?.role === 'assistant' && message.stopReason !== 'aborted') {
        last = message;
        transcript.requests = ++requests;
        const { input, cacheRead, cacheWrite, output, cost } = message.usage ?? {};
        transcript.usage = addUsage(transcript.usage, usageOf([input, cacheRead, cacheWrite], output, cost?.total));
        if (message.errorMessage) transcript.trouble = troubleIn(message.errorMessage);
        else noteAnswer(transcript, textOf(message));
      }
      // An extension can start another turn after `agent_end`, and an older Pi has no `agent_settled`.
      if (type === 'agent_start') transcript.end = null;
      if (type !== 'agent_settled' && (type !== 'agent_end' || willRetry)) return;
      if (last?.stopReason === 'stop') noteFinish(transcript, textOf(last));
      else
        noteFailure(
          transcript,
          last?.errorMessage ?? `it stopped without a final reply, after ${requests} model request(s)`,
        );
    };
  },
};

function textOf({ content = [] }: Message): string {
  return content.flatMap(({ type, text }) => (type === 'text' ? [text] : [])).join('');
}

function limiter(maxRequests: number): string {
  return `export default (pi) => {
  let left = ${maxRequests};
  pi.on('turn_start', (_, context) => { if (--left < 0) context.abort(); });
  pi.on('message_end', ({ message }) => { if (message.stopReason === 'error') left = 0; });
};
`;
}
