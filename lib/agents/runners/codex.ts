import { type Driver, eventsIn } from './runner.js';

interface Event {
  type?: string;
  thread_id?: string;
  message?: string;
  error?: { message?: string };
  item?: { id?: string; type?: string; text?: string };
}

// Codex cannot drop every tool, so the read-only sandbox stops those that remain.
const WITHOUT_TOOLS = [
  ...['--sandbox', 'read-only', '-c', 'web_search="disabled"'],
  ...['shell_tool', 'view_image', 'multi_agent'].flatMap((feature) => ['--disable', feature]),
];
const NOT_TOOL_CALLS = new Set(['agent_message', 'reasoning', 'error', undefined]);

export const codex: Driver = {
  bound: {
    exact: false,
    how: 'Codex has no such option, so it is ended at the tool call or retry that would need one more request',
  },
  // The first is for an id that it never knew, and the second for one whose file was deleted.
  lostSession: /no rollout found for thread id|missing source rollout/,

  argsFor: ({ tools, writable = [], fork }, own) => [
    ...['exec', '--json'],
    ...(tools ? sandboxFor(own, writable) : WITHOUT_TOOLS),
    ...own,
    ...(fork ? ['fork', fork] : []),
    '-',
  ],

  read(output, { maxRequests }) {
    const events = eventsIn<Event>(output);
    const end = events.findLast(({ type }) => type === 'turn.completed' || type === 'turn.failed');
    const reply = events.findLast(({ item }) => item?.type === 'agent_message')?.item?.text ?? '';
    const calls = new Set(events.filter(({ item }) => !NOT_TOOL_CALLS.has(item?.type)).map(({ item }) => item?.id));
    const retry = events.find(({ type, message }) => type === 'error' && message?.startsWith('Reconnecting'));
    const tooMany =
      calls.size >= (maxRequests ?? 0) ? `it needed more than ${maxRequests} model request(s)` : undefined;
    return {
      session: events.find(({ type }) => type === 'thread.started')?.thread_id ?? null,
      result: end ? (end.type === 'turn.completed' ? { reply } : { error: end.error?.message ?? 'it failed' }) : null,
      requests: null,
      overrun: maxRequests ? (retry ? `a request failed: ${retry.message}` : tooMany) : undefined,
    };
  },

  // The answer holds part of the key, so none of it is passed on.
  login(ask) {
    const { status, stdout, stderr } = ask(['login', 'status']);
    if (status === 0) return /API key/i.test(stdout + stderr) ? 'api-key' : 'account';
    // It also says so for a provider that takes its key from the environment, and works.
    return 'unknown';
  },
};

/** Codex refuses a second --sandbox, so the user's own replaces ours. */
function sandboxFor(own: string[], writable: string[]): string[] {
  if (own.some((word) => /^(-s|--sandbox)(=|$)/.test(word))) return [];
  return ['--sandbox', 'workspace-write', ...writable.flatMap((folder) => ['--add-dir', folder])];
}
