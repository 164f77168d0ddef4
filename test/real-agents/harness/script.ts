// What a test tells the mock model to do, and what it learns back. Nothing here depends on a wire protocol.

export type ToolStep =
  | { kind: 'shell'; command: string }
  | { kind: 'write'; path: string; content: string }
  | { kind: 'edit'; path: string; before: string; after: string }
  | { kind: 'mcp'; server: string; tool: string; input: object }
  | { kind: 'tool'; name: string; input: object | string };

export type ErrorStatus = 400 | 401 | 429 | 500;

export type Step =
  | ToolStep
  | { kind: 'say'; text: string }
  | { kind: 'error'; status: ErrorStatus; once?: true }
  | { kind: 'usage-limit' }
  | { kind: 'stall' };

/** Each entry answers one request. A function chooses its step from the request, say to quote an id it was shown. */
export type Script = (Step | ((request: ModelRequest) => Step))[];

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
}

export interface ModelRequest {
  /** Instructions and conversation in order. Tool results have the role `tool`; the calls are only in `body`. */
  messages: Message[];
  /** Every message joined, since each agent puts injected context under a different role. */
  text: string;
  toolResults: string[];
  /** The tools on offer. Claude Code and Codex keep MCP tools behind a search tool, but accept calls to them. */
  tools: string[];
  body: unknown;
}

/** Ends the turn with a reply. */
export const say = (text: string): Step => ({ kind: 'say', text });

export const shell = (command: string): Step => ({ kind: 'shell', command });

/** Creates a file with the agent's own file tool. */
export const write = (path: string, content: string): Step => ({ kind: 'write', path, content });

/** Replaces whole lines, given without the last newline: Codex patches cannot match part of a line. */
export const edit = (path: string, before: string, after: string): Step => ({ kind: 'edit', path, before, after });

export const mcp = (server: string, tool: string, input: object = {}): Step => ({ kind: 'mcp', server, tool, input });

/** Calls a tool by one agent's own name for it. Only Codex has tools whose input is a string. */
export const tool = (name: string, input: object | string): Step => ({ kind: 'tool', name, input });

/** Answers HTTP 429 to this request and every later one, until the next `play`. */
export const rateLimit = (): Step => ({ kind: 'error', status: 429 });

/** Like `rateLimit`, in the vendor's words for a quota that is spent and resets in an hour. */
export const usageLimit = (): Step => ({ kind: 'usage-limit' });

/** Like `rateLimit` with HTTP 400, which no wait would mend. */
export const badRequest = (): Step => ({ kind: 'error', status: 400 });

/** Like `rateLimit` with HTTP 401, as for a login that has expired. */
export const unauthorized = (): Step => ({ kind: 'error', status: 401 });

/** Like `rateLimit` with HTTP 500, which agents are readier to retry. */
export const serverError = (): Step => ({ kind: 'error', status: 500 });

/** Answers HTTP 500 to this request alone. */
export const passingError = (): Step => ({ kind: 'error', status: 500, once: true });

/** Accepts the request and never answers. */
export const stall = (): Step => ({ kind: 'stall' });
