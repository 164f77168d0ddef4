import type { ErrorStatus, Message, ToolStep } from '../script.js';

/** One wire protocol, with the tool names of the agent that speaks it. `id` is unique to a request. */
export interface Protocol<Body = never> {
  path: string;
  read(body: Body): { messages: Message[]; tools: string[] };
  say(text: string, id: string): string;
  call(step: ToolStep, id: string): string;
  error(status: ErrorStatus, message: string): object;
  /** The HTTP 429 with which this vendor says that a quota is spent, and when it resets. */
  usageLimit(): { body: object; headers?: Record<string, string> };
}

export const RESETS_IN_SECONDS = 3600;

export const resetsAtSeconds = (): number => Math.round(Date.now() / 1000) + RESETS_IN_SECONDS;

export type Content = string | { text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === 'string' ? content : (content ?? []).flatMap((part) => part.text ?? []).join('\n');
}

export function roleOf(role: string): Message['role'] {
  return role === 'user' || role === 'assistant' || role === 'tool' ? role : 'system';
}

export function openAiError(status: ErrorStatus, message: string): object {
  const type = {
    400: 'invalid_request_error',
    401: 'invalid_api_key',
    429: 'rate_limit_exceeded',
    500: 'server_error',
  }[status];
  return { error: { type, message } };
}

/** Server-sent events, each named after its `type`. */
export function namedEvents(events: { type: string; [field: string]: unknown }[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
