// One event from a coding agent, and the answer to it. Claude Code and Codex share this format, and the Pi extension
// speaks it too. Input that is not understood gets no answer.
import { resolve } from 'node:path';
import { COMMON_HOOK } from './conventions.js';
import { guard, type HookCaller } from './guard/guard.js';
import type { Errand } from './guard/renewal.js';
import { effectOf, textOf } from './guard/tool-call.js';
import { findAgent } from './registry.js';

export interface HookOptions extends Omit<HookCaller, 'sessions'> {
  /** The agent whose wiring started the hook, if it says so. */
  program?: string;
  /** For an event that names no folder. */
  cwd: string;
  /** A session id that the user set in place of the agent's own. */
  session: string | null;
}

export interface HookAnswer {
  /** To print as JSON. No objection is said by silence, since an "allow" would skip the user's own approval. */
  reply?: object;
  errands: Errand[];
}

export async function answerHook(input: string, options: HookOptions): Promise<HookAnswer> {
  const event = fieldsOf(parsed(input));
  const { events, prime, deny } = findAgent(options.program)?.hook ?? COMMON_HOOK;
  const name = event.hook_event_name;
  const cwd = resolve(options.cwd, textOf(event.cwd) ?? '.');
  const sessions = [options.session, textOf(event.session_id)].filter((session) => typeof session === 'string');
  const caller: HookCaller = { ...options, sessions };

  if (name === events.start || (name && name === events.failure)) {
    // A relay's stage gets its previewed prompt and no more: its reply goes to a peer, who must not learn of our tasks.
    if (options.env.GIT_HANDOFF_RELAY) return { errands: [] };
    const { atSessionStart, afterFailedStop } = await import('./session-events.js');
    if (name !== events.start) return { reply: await afterFailedStop(cwd, caller, textOf(event.error)), errands: [] };
    const brief = await atSessionStart(cwd, caller);
    return { reply: brief === undefined ? undefined : prime(brief), errands: [] };
  }
  const effect = name === events.tool && effectOf(textOf(event.tool_name) ?? '', fieldsOf(event.tool_input), cwd);
  if (!effect) return { errands: [] };
  const { denial, errands } = await guard(effect, caller);
  return denial ? { reply: deny(denial), errands } : { errands };
}

function parsed(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return undefined;
  }
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}
