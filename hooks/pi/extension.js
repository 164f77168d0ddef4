// Installed by 'git handoff setup', which replaces this file.
// Pi has no command hooks, so this passes its events to `git handoff hook` in the form that the other agents use.
import { execFile } from 'node:child_process';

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
  let failure;
  for (const name of ['session_start', 'session_compact']) {
    pi.on(name, () => {
      primed = false;
    });
  }

  pi.on('before_agent_start', async (_event, ctx) => {
    if (primed) return undefined;
    primed = true;
    const content = (await ask(ctx, 'SessionStart')).hookSpecificOutput?.additionalContext;
    return content ? { message: { customType: 'git-handoff', content, display: false } } : undefined;
  });

  pi.on('tool_call', async ({ toolName, input }, ctx) => {
    const reply = await ask(ctx, 'PreToolUse', { tool_name: toolName, tool_input: input });
    const reason = reply.hookSpecificOutput?.permissionDecisionReason;
    return reason ? { block: true, reason } : undefined;
  });

  // A retry may follow a run that failed, so the failure counts only if it still stands when Pi has settled.
  pi.on('agent_end', ({ messages }) => {
    const last = messages.at(-1);
    failure = last?.stopReason === 'error' ? { error: last.errorMessage } : undefined;
  });

  pi.on('agent_settled', async ({ aborted }, ctx) => {
    const standing = failure;
    failure = undefined;
    if (!standing || aborted) return;
    const { systemMessage } = await ask(ctx, 'StopFailure', standing);
    if (systemMessage && ctx.hasUI) ctx.ui.notify(systemMessage, 'warning');
    else if (systemMessage) process.stderr.write(`${systemMessage}\n`);
  });
}
