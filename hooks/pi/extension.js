// Installed by 'git handoff setup', which replaces this file.
// Pi has no command hooks, so this passes its events to `git handoff hook` in the form that the other agents use.
import { execFile } from 'node:child_process';

const WATCHED_TOOLS = new Set(['bash', 'powershell', 'edit', 'write', 'mcp__handoff__resume', 'mcp__handoff__claim']);

/** Never rejects: Pi would block the tool call, and a missing program must not stop all work. */
function ask(ctx, name, fields) {
  const event = { hook_event_name: name, cwd: ctx.cwd, session_id: ctx.sessionManager.getSessionId(), ...fields };
  return new Promise((resolve) => {
    const options = { timeout: 30_000, windowsHide: true };
    const child = execFile('git', ['handoff', 'hook', '--agent', 'pi'], options, (_error, stdout) => resolve(stdout));
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

export default function handoff(pi) {
  let primed = false;
  let failed = false;
  for (const name of ['session_start', 'session_compact']) {
    pi.on(name, () => {
      primed = false;
    });
  }

  pi.on('before_agent_start', async (_event, ctx) => {
    failed = false;
    if (primed) return undefined;
    primed = true;
    const content = (await ask(ctx, 'SessionStart')).hookSpecificOutput?.additionalContext;
    return content ? { message: { customType: 'git-handoff', content, display: false } } : undefined;
  });

  pi.on('tool_call', async ({ toolName, input }, ctx) => {
    if (!WATCHED_TOOLS.has(toolName)) return undefined;
    const reply = await ask(ctx, 'PreToolUse', { tool_name: toolName, tool_input: input });
    const reason = reply.hookSpecificOutput?.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });

  // Pi ends the agent once for each retry, and the user needs the line only once.
  pi.on('agent_end', async ({ messages }, ctx) => {
    const last = messages.at(-1);
    if (failed || last?.stopReason !== 'error') return;
    failed = true;
    const { systemMessage } = await ask(ctx, 'StopFailure', { error: last.errorMessage });
    if (systemMessage && ctx.hasUI) ctx.ui.notify(systemMessage, 'warning');
    else if (systemMessage) process.stderr.write(`${systemMessage}\n`);
  });
}
