import { type Driver, hasOption, type TurnOptions, watchedBound } from './runner.js';
import { noteAnswer, noteFailure, noteRetry, noteToolCall, noteToolResult, usageOf } from './transcript.js';

interface Item {
  id?: string;
  type?: string;
  text?: string;
  status?: string;
  command?: string;
  aggregated_output?: string;
  changes?: { path?: string }[];
  query?: string;
  server?: string;
  tool?: string;
  arguments?: unknown;
  result?: unknown;
  error?: unknown;
}

interface Event {
  type?: string;
  thread_id?: string;
  message?: string;
  error?: { message?: string };
  item?: Item;
  usage?: { input_tokens?: number; output_tokens?: number };
}

const RESTRICTED = {
  // A rule would let the commands that it names out of the sandbox.
  read: ['--sandbox', 'read-only', '--ignore-rules'],
  // Codex cannot drop every tool, so the read-only sandbox stops those that remain. It calls --config deprecated, but has
  // no other option that switches web search off.
  none: [
    ...['--sandbox', 'read-only', '--config', 'web_search="disabled"'],
    ...['shell_tool', 'view_image', 'multi_agent'].flatMap((feature) => ['--disable', feature]),
  ],
};
const SANDBOX_OPTIONS = ['-s', '--sandbox'];
const SANDBOX_SWITCHES = ['--dangerously-bypass-approvals-and-sandbox', '--yolo', '--approve-for-me'];

export const codex: Driver<Event> = {
  bound: watchedBound('Codex'),
  // The first is for an id that it never knew, and the second for one whose file was deleted.
  lostSession: /no rollout found for thread id|missing source rollout/,
  countsWholeSession: true,

  commandFor: (turn, own) => ({
    args: [
      ...['exec', '--json'],
      ...withSandbox(turn, own),
      ...(turn.resume ? ['resume', turn.resume] : []),
      ...(turn.fork ? ['fork', turn.fork] : []),
      '-',
    ],
  }),

  reader(transcript) {
    const calls = new Set<string | undefined>();
    return ({ type, thread_id, message, error, item, usage }) => {
      transcript.session ??= thread_id ?? null;
      if (item?.type === 'agent_message') noteAnswer(transcript, item.text);
      else if (item?.type === 'reasoning') noteAnswer(transcript);
      else if (item && item.type !== 'error' && !calls.has(item.id)) {
        calls.add(item.id);
        noteToolCall(transcript, ...callOf(item));
      }
      if (item && type === 'item.completed')
        noteToolResult(transcript, item.aggregated_output ?? item.error ?? item.result, item.status === 'failed');
      if (type === 'error' && message?.startsWith('Reconnecting')) noteRetry(transcript, message);
      if (type === 'turn.failed') noteFailure(transcript, error?.message ?? 'it failed');
      if (type === 'turn.completed') transcript.end = 'finished';
      if (usage) transcript.usage = usageOf([usage.input_tokens], usage.output_tokens);
    };
  },
};

function callOf(item: Item): [name: string | undefined, input: unknown] {
  if (item.type === 'command_execution') return ['shell', item.command];
  if (item.type === 'file_change') return ['edit', item.changes?.map(({ path }) => path).join(', ')];
  return item.tool ? [[item.server, item.tool].filter(Boolean).join('.'), item.arguments] : [item.type, item.query];
}

/** Codex refuses a second --sandbox. For a worker outside our sandbox the user's own replaces ours, and otherwise ours theirs. */
function withSandbox({ access, isConfined, writable = [] }: TurnOptions, own: string[]): string[] {
  const choosesSandbox = (word: string, index: number): boolean =>
    hasOption([word], ...SANDBOX_OPTIONS, ...SANDBOX_SWITCHES) || SANDBOX_OPTIONS.includes(own[index - 1] ?? '');
  const others = own.filter((word, index) => !choosesSandbox(word, index));
  if (isConfined && access !== 'none') {
    // The trust is saved only in this task's own settings. With it, Codex loads the project's MCP servers.
    const trust = access === 'write' && !hasOption(own, '--trust') ? ['--trust'] : [];
    return ['--dangerously-bypass-approvals-and-sandbox', ...trust, ...others];
  }
  if (access !== 'write') return [...RESTRICTED[access], ...others];
  if (hasOption(own, ...SANDBOX_OPTIONS)) return own;
  return ['--sandbox', 'workspace-write', ...writable.flatMap((folder) => ['--add-dir', folder]), ...own];
}
