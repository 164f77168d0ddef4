// One event from a coding agent, and the answer to it in that agent's format. Input that is not understood gets none.
import { resolve } from 'node:path';
import { COMMON_HOOK } from './conventions.js';
import type { Fields } from './descriptor.js';
import { guard, type HookCaller, type Ruling } from './guard/guard.js';
import type { BackgroundCommand } from './guard/renewal.js';
import { type Effect, effectOf, textOf } from './guard/tool-call.js';
import { hasHooks } from './places.js';
import { agentBehind, runningAgents } from './registry.js';

export interface HookOptions extends Pick<HookCaller, 'env' | 'now'> {
  /** The agent that the hook's command names, if any. */
  wiredFor?: string;
  /** For an event that names no folder. */
  cwd: string;
  /** A name and a session id that the user set in place of the agent's own. */
  agent: string | null;
  session: string | null;
  /** Answers in place of the stores on this disk, as a sandbox's broker does. */
  source?: HookSource;
}

/** What a hook needs to know of the store. */
export interface HookSource {
  /** What a session is told as it starts. */
  atSessionStart(cwd: string, caller: HookCaller): Promise<string | undefined>;
  /** The reply to an agent that has stopped on a failure. */
  afterFailedStop(cwd: string, caller: HookCaller, error: string | undefined): Promise<object | undefined>;
  guard(effect: Effect, caller: HookCaller): Promise<Ruling>;
}

const ON_DISK: HookSource = {
  atSessionStart: async (...event) => (await import('./session-events.js')).atSessionStart(...event),
  afterFailedStop: async (...event) => (await import('./session-events.js')).afterFailedStop(...event),
  guard,
};

export interface HookAnswer {
  /** To print as JSON. A call that may go ahead gets no reply, since an "allow" would skip the user's own approval. */
  reply?: object;
  background: BackgroundCommand[];
}

export async function answerHook(input: string, options: HookOptions): Promise<HookAnswer> {
  const { wiredFor, env, now, source = ON_DISK } = options;
  const event = fieldsOf(parsed(input));
  const sender = agentBehind(wiredFor, env, event);
  const { events, originOf, prime, deny } = sender?.hook ?? COMMON_HOOK;
  const origin = originOf?.(event) ?? { cwd: event.cwd, session: event.session_id };
  const cwd = resolve(options.cwd, textOf(origin.cwd) ?? '.');
  // An agent that runs another's hooks as well as its own is answered once, by its own.
  if (sender && sender.name !== wiredFor && hasHooks(sender, cwd, env)) return { background: [] };

  const program = sender ?? (wiredFor ? undefined : runningAgents(env)[0]);
  const sessions = [options.session, textOf(origin.session)].filter((session) => typeof session === 'string');
  const caller: HookCaller = { agent: options.agent ?? program?.name ?? wiredFor ?? null, sessions, env, now };
  const name = event.hook_event_name;
  if (name === events.start || (name && name === events.failure)) {
    // A relay's stage gets its previewed prompt and no more: its reply goes to a peer, who must not learn of our tasks.
    if (env.GIT_HANDOFF_RELAY) return { background: [] };
    if (name !== events.start)
      return { reply: await source.afterFailedStop(cwd, caller, textOf(event.error)), background: [] };
    const brief = await source.atSessionStart(cwd, caller);
    return { reply: brief === undefined ? undefined : prime(brief), background: [] };
  }
  const tool = name === events.tool && textOf(event.tool_name);
  const effect = tool && effectOf({ tool, input: inputOf(event), cwd }, program);
  if (!effect) return { background: [] };
  const { denial, background } = await source.guard(effect, caller);
  return denial ? { reply: deny(denial), background } : { background };
}

/** Some agents send a tool's input as text: JSON, or a patch. */
function inputOf({ tool_input: input }: Fields): Fields {
  return fieldsOf(typeof input === 'string' ? (parsed(input) ?? { command: input }) : input);
}

function parsed(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return undefined;
  }
}

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}
