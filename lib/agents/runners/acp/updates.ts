// Folds an agent's updates of its session into the client's events.
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { contentText, toolCallText } from '../tool-text.js';
import type { ClientEvent } from './events.js';
import { commandOf } from './permissions.js';

/** A log shows only the two ends of a tool's result. */
const RESULT_END_LENGTH = 16 * 1024;

export class Updates {
  private readonly emit: (event: ClientEvent) => void;
  /** The calls that have not ended. An agent tells of each in several parts. */
  private readonly calls = new Map<string, ToolCallUpdate>();
  private readonly announced = new Set<string>();
  /** The message that is arriving. Undefined between messages, and null for one without an id. */
  private message: string | null | undefined;
  /** A plan has come since the last words, so the next begin a line. Without ids, nothing else would part them. */
  private isParted = false;

  constructor(emit: (event: ClientEvent) => void) {
    this.emit = emit;
  }

  read(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk': {
        const id = update.messageId ?? null;
        const text = contentText(update.content);
        if (text === '') return;
        const isFirst = id !== this.message;
        this.emit({ type: 'words', text: this.isParted && !isFirst && id === null ? `\n${text}` : text, isFirst });
        this.message = id;
        this.isParted = false;
        return;
      }
      case 'agent_thought_chunk':
        this.emit({ type: 'thinking' });
        return;
      case 'plan':
        this.isParted = true;
        return;
      case 'tool_call':
        // Some agents give every call the same id.
        if (!this.calls.has(update.toolCallId)) this.announced.delete(update.toolCallId);
        this.readCall(update);
        return;
      case 'tool_call_update':
        this.readCall(update);
        return;
      case 'usage_update':
        if (update.cost?.currency === 'USD') this.emit({ type: 'cost', usd: update.cost.amount });
        return;
    }
  }

  /** The call that the agent asks about, with all that it has said of it before. */
  askedAbout(part: ToolCallUpdate): ToolCallUpdate {
    const call = this.merge(part);
    this.announce(call);
    return call;
  }

  private readCall(part: ToolCallUpdate): void {
    const call = this.merge(part);
    const { toolCallId, status, content, rawOutput } = call;
    const hasEnded = status === 'completed' || status === 'failed';
    if (hasEnded || isDescribed(call)) this.announce(call);
    if (!hasEnded) return;
    this.calls.delete(toolCallId);
    const text = withBothEnds((part.content && contentText(content)) || contentText(rawOutput));
    this.emit({ type: 'result', text, hasFailed: status === 'failed' });
  }

  private merge(part: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(part).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.calls.get(part.toolCallId), ...Object.fromEntries(given) } as ToolCallUpdate;
    this.calls.set(part.toolCallId, call);
    return call;
  }

  private announce(call: ToolCallUpdate): void {
    if (this.announced.has(call.toolCallId)) return;
    this.announced.add(call.toolCallId);
    this.message = undefined;
    const title = call.title ?? call.name ?? 'a tool';
    const text =
      call.kind === 'execute'
        ? toolCallText('shell', commandOf(call) ?? title)
        : toolCallText(title, /\s/.test(title) ? undefined : (call.rawInput ?? call.locations?.[0]));
    this.emit({ type: 'tool', text });
  }
}

/** An agent may name a call, and even start it, before it tells its input. Some never tell that, and give only a title. */
function isDescribed(call: ToolCallUpdate): boolean {
  if (call.rawInput === undefined) return call.status === 'in_progress';
  return call.kind === 'execute' ? commandOf(call) !== undefined : Object.keys(call.rawInput ?? {}).length > 0;
}

/** Only whole lines are kept, so that no secret is cut in half. */
function withBothEnds(text: string): string {
  if (text.length <= 2 * RESULT_END_LENGTH) return text;
  const head = text.slice(0, text.lastIndexOf('\n', RESULT_END_LENGTH) + 1);
  const tailStart = text.indexOf('\n', text.length - RESULT_END_LENGTH);
  return `${head}…${tailStart < 0 ? '' : text.slice(tailStart)}`;
}
