// Installed by 'git handoff setup', which replaces this file.
// OpenCode has no command hooks, so this passes its events to `git handoff hook` in the form that the other agents use.
import { execFile } from 'node:child_process';

export async function GitHandoff({ directory, client }) {
  // A subagent has a session of its own, but works under its parent's claim.
  const parents = new Map();
  const workerOf = (session) => (parents.has(session) ? workerOf(parents.get(session)) : session);
  // The brief is kept until compaction, as a system prompt that changes would defeat the model's cache.
  const briefs = new Map();
  const failures = new Map();

  /** Never rejects: OpenCode would deny the tool call, and a missing program must not stop all work. */
  async function ask(session, name, fields) {
    const event = { hook_event_name: name, cwd: directory, session_id: workerOf(session), ...fields };
    try {
      const reply = await new Promise((resolve) => {
        const args = ['handoff', 'hook', '--agent', 'opencode'];
        const child = execFile('git', args, { timeout: 30_000, windowsHide: true }, (_, stdout) => resolve(stdout));
        child.stdin.on('error', () => {}).end(JSON.stringify(event));
      });
      return JSON.parse(reply);
    } catch {
      return {};
    }
  }

  async function reportFailure(session) {
    const error = failures.get(session);
    if (!failures.delete(session) || parents.has(session) || error?.name === 'MessageAbortedError') return;
    const { systemMessage: message } = await ask(session, 'StopFailure', { error: error?.data?.message });
    if (message) await client.tui.showToast({ body: { message, variant: 'warning', duration: 60_000 } });
  }

  return {
    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      // Another request means that the session has got over its error.
      failures.delete(sessionID);
      if (!sessionID || parents.has(sessionID)) return;
      if (!briefs.has(sessionID)) briefs.set(sessionID, ask(sessionID, 'SessionStart'));
      const brief = (await briefs.get(sessionID)).hookSpecificOutput?.additionalContext;
      // Some providers refuse a second system message.
      if (brief) system.push([...system.splice(-1), brief].join('\n\n'));
    },

    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      const reply = await ask(sessionID, 'PreToolUse', { tool_name: tool, tool_input: args });
      const reason = reply.hookSpecificOutput?.permissionDecisionReason;
      if (reason) throw new Error(reason);
    },

    async 'shell.env'({ sessionID }, { env }) {
      if (sessionID && !process.env.GIT_HANDOFF_SESSION) env.GIT_HANDOFF_SESSION = workerOf(sessionID);
    },

    async event({ event: { type, properties } }) {
      if (properties?.info?.parentID && type.startsWith('session.'))
        parents.set(properties.info.id, properties.info.parentID);
      if (type === 'session.compacted') briefs.delete(properties.sessionID);
      if (type === 'session.error') failures.set(properties.sessionID, properties.error);
      if (type === 'session.idle') await reportFailure(properties.sessionID);
    },
  };
}
