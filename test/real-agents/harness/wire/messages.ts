// The Anthropic Messages API, as Claude Code uses it.
import type { Message, ToolStep } from '../script.js';
import {
  type Content,
  namedEvents,
  type Protocol,
  RESETS_IN_SECONDS,
  resetsAtSeconds,
  roleOf,
  textOf,
} from './protocol.js';

interface Turn {
  role: string;
  content: string | { type: string; text?: string; content?: Content }[];
}

function readTurn({ role, content }: Turn): Message[] {
  if (typeof content === 'string') return [{ role: roleOf(role), text: content }];
  return content.flatMap((block): Message[] => {
    if (block.type === 'tool_result') return [{ role: 'tool', text: textOf(block.content) }];
    return block.text === undefined ? [] : [{ role: roleOf(role), text: block.text }];
  });
}

function toolCall(step: ToolStep): [name: string, input: unknown] {
  switch (step.kind) {
    case 'shell':
      return ['Bash', { command: step.command }];
    case 'write':
      return ['Write', { file_path: step.path, content: step.content }];
    case 'edit':
      return ['Edit', { file_path: step.path, old_string: step.before, new_string: step.after }];
    case 'mcp':
      return [`mcp__${step.server}__${step.tool}`, step.input];
    case 'tool':
      return [step.name, step.input];
  }
}

function stream(id: string, block: object, delta: object, stopReason: string): string {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage };
  return namedEvents([
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stopReason }, usage },
    { type: 'message_stop' },
  ]);
}

export const messages: Protocol<{ system?: Content; messages: Turn[]; tools?: { name: string }[] }> = {
  path: '/v1/messages',
  read: (body) => ({
    messages: [{ role: 'system', text: textOf(body.system) }, ...body.messages.flatMap(readTurn)],
    tools: (body.tools ?? []).map((tool) => tool.name),
  }),
  say: (text, id) => stream(id, { type: 'text', text: '' }, { type: 'text_delta', text }, 'end_turn'),
  call(step, id) {
    const [name, input] = toolCall(step);
    const block = { type: 'tool_use', id: `toolu_${id}`, name, input: {} };
    return stream(id, block, { type: 'input_json_delta', partial_json: JSON.stringify(input) }, 'tool_use');
  },
  error: (status, message) => ({
    type: 'error',
    error: {
      type: { 400: 'invalid_request_error', 401: 'authentication_error', 429: 'rate_limit_error', 500: 'api_error' }[
        status
      ],
      message,
    },
  }),
  usageLimit: () => ({
    body: messages.error(429, 'This request would exceed your rate limit.'),
    headers: {
      'retry-after': String(RESETS_IN_SECONDS),
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(resetsAtSeconds()),
    },
  }),
};
