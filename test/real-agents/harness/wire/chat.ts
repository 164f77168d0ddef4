// The OpenAI Chat Completions API, as Pi, OpenCode and Copilot CLI use it, each with tools of its own.
import type { ToolStep } from '../script.js';
import { type Content, openAiError, type Protocol, RESETS_IN_SECONDS, roleOf, textOf } from './protocol.js';

interface Body {
  messages: { role: string; content: Content }[];
  tools?: { function: { name: string } }[];
}

type Call = [name: string, input: unknown];

/** How one agent's tools are called. */
export type Toolbox = { [Kind in Exclude<ToolStep['kind'], 'tool'>]: (step: ToolStep & { kind: Kind }) => Call };

function stream(id: string, delta: object, finishReason: string): string {
  const chunk = (choice: object, usage?: object) =>
    JSON.stringify({ id, object: 'chat.completion.chunk', model: 'mock', choices: [{ index: 0, ...choice }], usage });
  return [
    chunk({ delta: { role: 'assistant', ...delta } }),
    chunk({ delta: {}, finish_reason: finishReason }, { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 }),
    '[DONE]',
  ]
    .map((data) => `data: ${data}\n\n`)
    .join('');
}

export const chat = (toolbox: Toolbox): Protocol<Body> => ({
  path: '/v1/chat/completions',
  read: (body) => ({
    messages: body.messages.map(({ role, content }) => ({ role: roleOf(role), text: textOf(content) })),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
  }),
  say: (text, id) => stream(id, { content: text }, 'stop'),
  call(step, id) {
    const [name, input] = step.kind === 'tool' ? [step.name, step.input] : toolbox[step.kind](step as never);
    const call = { index: 0, id: `call_${id}`, type: 'function', function: { name, arguments: JSON.stringify(input) } };
    return stream(id, { tool_calls: [call] }, 'tool_calls');
  },
  error: openAiError,
  usageLimit: () => ({
    body: openAiError(429, 'Too Many Requests'),
    headers: { 'retry-after': String(RESETS_IN_SECONDS) },
  }),
});
