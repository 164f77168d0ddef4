// The OpenAI Responses API, as Codex uses it.
import type { Message, ToolStep } from '../script.js';
import { type Content, namedEvents, openAiError, type Protocol, resetsAtSeconds, roleOf, textOf } from './protocol.js';

interface Item {
  role?: string;
  content?: Content;
  output?: Content;
  /** Later models get their tools in an input item. */
  tools?: Tool[];
}

interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

function readItem(item: Item): Message[] {
  if (item.output !== undefined) return [{ role: 'tool', text: textOf(item.output) }];
  return item.role && item.content ? [{ role: roleOf(item.role), text: textOf(item.content) }] : [];
}

/** Flattens namespaces, so that an MCP tool has the same name as under the other agents. */
function toolNames(tool: Tool): string[] {
  return tool.tools?.map((inner) => `${tool.name}__${inner.name}`) ?? [tool.name ?? tool.type];
}

const marked = (mark: string, text: string) => text.split('\n').map((line) => mark + line);

function callItem(name: string, input: object | string): object {
  if (typeof input === 'string') return { type: 'custom_tool_call', name, input };
  return { type: 'function_call', name, arguments: JSON.stringify(input) };
}

function patchCall(lines: string[]): object {
  return callItem('apply_patch', ['*** Begin Patch', ...lines, '*** End Patch'].join('\n'));
}

function toolCall(step: ToolStep): object {
  switch (step.kind) {
    case 'shell':
      // A login shell would replace the PATH that the test set up.
      return callItem('exec_command', { cmd: step.command, login: false, yield_time_ms: 30_000 });
    case 'write':
      return patchCall([`*** Add File: ${step.path}`, ...marked('+', step.content.replace(/\n$/, ''))]);
    case 'edit':
      return patchCall([
        `*** Update File: ${step.path}`,
        '@@',
        ...marked('-', step.before),
        ...marked('+', step.after),
      ]);
    case 'mcp':
      return { ...callItem(step.tool, step.input), namespace: `mcp__${step.server}` };
    case 'tool':
      return callItem(step.name, step.input);
  }
}

function stream(id: string, item: object): string {
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return namedEvents([
    { type: 'response.created', response: { id: `resp_${id}` } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id: `resp_${id}`, usage } },
  ]);
}

export const responses: Protocol<{ instructions?: string; input: Item[]; tools?: Tool[] }> = {
  path: '/v1/responses',
  read: (body) => ({
    messages: [{ role: 'system', text: body.instructions ?? '' }, ...body.input.flatMap(readItem)],
    tools: [body, ...body.input].flatMap(({ tools }) => tools ?? []).flatMap(toolNames),
  }),
  say: (text, id) =>
    stream(id, { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] }),
  call: (step, id) => stream(id, { ...toolCall(step), call_id: `call_${id}` }),
  error: openAiError,
  usageLimit: () => ({
    body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: resetsAtSeconds() } },
  }),
};
