// The OpenAI Chat Completions API, as Pi uses it.
import type { ToolStep } from '../script.js';
import { type Content, openAiError, type Protocol, roleOf, textOf } from './protocol.js';

interface Body {
  messages: { role: string; content: Content }[];
  tools?: { function: { name: string } }[];
}

function toolCall(step: ToolStep): [name: string, input: unknown] {
  switch (step.kind) {
    case 'shell':
      return ['bash', { command: step.command }];
    case 'write':
      return ['write', { path: step.path, content: step.content }];
    case 'edit':
      return ['edit', { path: step.path, edits: [{ oldText: step.before, newText: step.after }] }];
    case 'mcp':
      return [`mcp__${step.server}__${step.tool}`, step.input];
    case 'tool':
      return [step.name, step.input];
  }
}

function stream(id: string, delta: object, finishReason: string): string {
  const chunk = (choice: object) =>
    JSON.stringify({ id, object: 'chat.completion.chunk', model: 'mock', choices: [{ index: 0, ...choice }] });
  return [
    chunk({ delta: { role: 'assistant', ...delta } }),
    chunk({ delta: {}, finish_reason: finishReason }),
    '[DONE]',
  ]
    .map((data) => `data: ${data}\n\n`)
    .join('');
}

export const chat: Protocol<Body> = {
  path: '/v1/chat/completions',
  read: (body) => ({
    messages: body.messages.map(({ role, content }) => ({ role: roleOf(role), text: textOf(content) })),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
  }),
  say: (text, id) => stream(id, { content: text }, 'stop'),
  call(step, id) {
    const [name, input] = toolCall(step);
    const call = { index: 0, id: `call_${id}`, type: 'function', function: { name, arguments: JSON.stringify(input) } };
    return stream(id, { tool_calls: [call] }, 'tool_calls');
  },
  error: openAiError,
};
