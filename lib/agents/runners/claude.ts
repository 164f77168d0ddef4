import type { Allowance, Driver, LiveFormat, TurnOptions } from './runner.js';
import {
  addUsage,
  noteAnswer,
  noteFailure,
  noteFinish,
  noteRetry,
  noteToolCall,
  noteToolResult,
  usageOf,
} from './transcript.js';

interface ModelUsage {
  inputTokens?: number;
  cacheReadInputTokens?: number;
  cacheCreationInputTokens?: number;
  outputTokens?: number;
  costUSD?: number;
}

interface Block {
  type?: string;
  text?: string;
  name?: string;
  input?: object;
  content?: unknown;
  is_error?: boolean;
}

interface Event {
  type?: string;
  subtype?: string;
  session_id?: string;
  /** Set on the echo of a message from its input, which then has our `uuid`. */
  isReplay?: boolean;
  uuid?: string;
  message?: { id?: string; content?: Block[] };
  /** Set on a retry, and on a message that Claude Code wrote in place of the model's. */
  error?: string;
  error_status?: number | null;
  retry_delay_ms?: number;
  rate_limit_info?: { status?: string; resetsAt?: number };
  is_error?: boolean;
  api_error_status?: number | null;
  result?: string;
  errors?: string[];
  modelUsage?: Record<string, ModelUsage>;
}

/** The project's settings are among the files under review, and their hooks run commands. */
const WITHOUT_PROJECT = ['--strict-mcp-config', '--setting-sources=user'];
const RESTRICTED = {
  read: ['--tools=Read,Grep,Glob', ...WITHOUT_PROJECT],
  none: ['--tools=', '--strict-mcp-config'],
};
const UNASKED = ['--permission-mode', 'bypassPermissions', '--settings', '{"sandbox":{"enabled":false}}'];
const CONFINED = {
  write: UNASKED,
  read: [...UNASKED, '--tools=Read,Grep,Glob,Bash', ...WITHOUT_PROJECT],
  none: RESTRICTED.none,
};

const LIVE_OPTIONS = ['--input-format', 'stream-json', '--replay-user-messages'];
const LIVE: LiveFormat = {
  lineOf: (text, uuid) =>
    `${JSON.stringify({ type: 'user', uuid, message: { role: 'user', content: withoutAttachments(text) } })}\n`,
};

export const claude: Driver<Event> = {
  bound: { exact: true, how: "Claude Code's --max-turns, with retries off" },
  lostSession: /No conversation found with session ID/,
  countsWholeSession: true,
  takesBudget: true,

  commandFor: ({ access, isConfined, isLive, allowed, maxRequests, budgetUsd, resume, fork, prompt }, own) => ({
    args: [
      ...['-p', '--output-format', 'stream-json', '--verbose'],
      ...(isLive ? LIVE_OPTIONS : []),
      ...(isConfined ? CONFINED[access] : unconfinedOptions(access, allowed)),
      ...own,
      ...(maxRequests ? ['--max-turns', String(maxRequests)] : []),
      ...budgetOptions(budgetUsd, own),
      ...(resume ? ['--resume', resume] : []),
      ...(fork ? ['--resume', fork, '--fork-session'] : []),
    ],
    prompt: access === 'write' ? withoutAttachments(prompt) : prompt,
    live: isLive ? LIVE : undefined,
    env: {
      // Without this, it refuses to bypass permissions as root.
      ...(isConfined && { IS_SANDBOX: '1' }),
      ...(access !== 'write' && { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' }),
      ...(maxRequests && { CLAUDE_CODE_MAX_RETRIES: '0' }),
    },
  }),

  reader(transcript) {
    const requests = new Set<string | undefined>();
    let resetsAt: Date | undefined;
    transcript.requests = 0;
    return (event) => {
      const { type, subtype, message, rate_limit_info: limit } = event;
      transcript.session = event.session_id ?? transcript.session;
      if (type === 'assistant') transcript.requests = requests.add(message?.id).size;
      if (type === 'assistant' && !event.error) {
        for (const block of message?.content ?? []) {
          if (block.type === 'tool_use') noteToolCall(transcript, block.name, block.input);
          else noteAnswer(transcript, block.text);
        }
      }
      if (type === 'user' && Array.isArray(message?.content))
        for (const block of message.content)
          if (block.type === 'tool_result') noteToolResult(transcript, block.content, block.is_error);
      if (event.isReplay && event.uuid) transcript.echoed = [...(transcript.echoed ?? []), event.uuid];
      if (subtype === 'api_retry')
        noteRetry(transcript, String(event.error), event.error_status, Date.now() + (event.retry_delay_ms ?? 0));
      if (limit) resetsAt = limit.status === 'rejected' && limit.resetsAt ? new Date(limit.resetsAt * 1000) : undefined;
      if (type === 'result') {
        transcript.usage = Object.values(event.modelUsage ?? {})
          .map(toUsage)
          .reduce((sum, each) => addUsage(sum, each), usageOf([]));
        // A failed request ends with the subtype 'success' too.
        if (subtype === 'success' && !event.is_error) noteFinish(transcript, event.result ?? '');
        else
          noteFailure(transcript, event.result || event.errors?.join('; ') || String(subtype), event.api_error_status);
      }
      if (resetsAt && transcript.trouble?.kind === 'usage-limit') transcript.trouble.resetsAt = resetsAt;
    };
  },
};

/** It attaches the file that @FILE names, whatever tools it has. A worker needs its other attachments, such as skills. */
function withoutAttachments(text: string): string {
  return text.replace(/(?<![\w\\])@/g, '\\@');
}

function unconfinedOptions(access: TurnOptions['access'], allowed: Allowance): string[] {
  return access === 'write' ? ['--permission-mode', 'acceptEdits', allowRules(allowed)] : RESTRICTED[access];
}

/** The last of these options wins, so ours is left out where the user's own is lower. */
function budgetOptions(budgetUsd: number | undefined, own: string[]): string[] {
  const ownUsd = Number(/(?:^| )--max-budget-usd[ =](\S+)/.exec(own.join(' '))?.[1]);
  return budgetUsd === undefined || ownUsd <= budgetUsd ? [] : ['--max-budget-usd', String(budgetUsd)];
}

function allowRules({ prefixes, lines, mcpPrefixes }: Allowance): string {
  const commands = [...prefixes.map((prefix) => `${prefix} *`), ...lines].map((command) => `Bash(${command})`);
  return `--allowedTools=${[...commands, ...mcpPrefixes.map((prefix) => prefix.replace(/__$/, ''))].join(',')}`;
}

function toUsage(used: ModelUsage): ReturnType<typeof usageOf> {
  return usageOf(
    [used.inputTokens, used.cacheReadInputTokens, used.cacheCreationInputTokens],
    used.outputTokens,
    used.costUSD,
  );
}
