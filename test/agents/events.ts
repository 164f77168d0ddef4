// Hook events as the agents were seen to send them, and ways to put them to the hook.
import { join } from 'node:path';
import { answerHook } from '../../lib/agents/hook.js';
import * as handoff from '../../lib/index.js';
import { store } from '../support/sandbox.js';

export const toolCall = (tool_name, tool_input) => ({ hook_event_name: 'PreToolUse', tool_name, tool_input });
export const editOf = (place, name = 'README.md') => toolCall('Edit', { file_path: join(place.path, name) });
export const shell = (command) => toolCall('Bash', { command });

/** One session of an agent that stands in `place`. */
export function visitor(place, agent, session, options = {}) {
  const answer = (event) =>
    answerHook(JSON.stringify({ session_id: session, cwd: place.path, ...event }), {
      agent,
      session: null,
      cwd: '/',
      env: place.env,
      now: new Date(),
      ...options,
    });
  return {
    answer,
    /** The reason for a denial, or undefined. By default the call is an edit where it stands. */
    denial: async (event = editOf(place)) => (await answer(event)).reply?.hookSpecificOutput.permissionDecisionReason,
    context: () => place.connect(agent, { session }),
  };
}

/** Session s1 of claude has handed 'login' off in `place`. */
export async function handedOff(request = { to: 'codex' }, place = undefined) {
  const repo = place ?? (await store());
  const claude = visitor(repo, 'claude', 's1');
  await handoff.add(await claude.context(), { title: 'Fix the login', id: 'login', claim: true });
  await handoff.yieldTask(await claude.context(), { next: 'Handle the empty returnTo', ...request });
  return { repo, claude, codex: visitor(repo, 'codex', 's2') };
}
