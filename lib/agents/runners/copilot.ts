import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { shellLine } from '../../model/command-line.js';
import { allowedPattern } from './command-patterns.js';
import { readUntrusted } from './confined/untrusted-file.js';
import { type Allowance, type Driver, objectIn, watchedBound } from './runner.js';
import { addUsage, noteAnswer, noteFailure, noteRetry, noteToolCall, noteToolResult, usageOf } from './transcript.js';

interface Event {
  type?: string;
  sessionId?: string;
  exitCode?: number;
  data?: {
    content?: string;
    toolName?: string;
    arguments?: object;
    success?: boolean;
    result?: unknown;
    error?: unknown;
    statusCode?: number;
    errorMessage?: string;
    message?: string;
  };
}

interface UsageFile {
  modelMetrics?: Record<string, { usage?: { inputTokens?: number; outputTokens?: number } }>;
}

// An empty list would offer every tool.
const RESTRICTED = { read: ['--available-tools=view,grep,rg,glob'], none: ['--available-tools=none'] };
const UNASKED = ['--allow-all', '--no-sandbox'];
const CONFINED = {
  write: UNASKED,
  read: [...UNASKED, '--available-tools=view,grep,rg,glob,bash,read_bash,list_bash,stop_bash'],
  none: RESTRICTED.none,
};
const USAGE_FILE = 'usage.json';

/** Without these it skips the project's hooks, and so the guard. --trust-folder is refused beside a session's id. */
const PROJECT_WIRING = {
  GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: 'true',
  GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP: 'true',
};

export const copilot: Driver<Event> = {
  bound: watchedBound('Copilot CLI'),
  lostSession: /No session, task, or name matched/,
  countsWholeSession: true,

  commandFor({ access, isConfined, allowed, resume, folder, outputFolder }, own) {
    // It names its session only in its last event, which a kill prevents.
    const session = resume ?? randomUUID();
    const plugin = join(folder, 'plugin');
    const forWorker = ['--allow-tool=write', '--allow-tool=handoff', '--plugin-dir', plugin];
    const unconfined = access === 'write' ? forWorker : RESTRICTED[access];
    return {
      args: [
        ...['--output-format', 'json', '--no-ask-user', '--usage-output-file', join(outputFolder, USAGE_FILE)],
        ...own,
        ...(isConfined ? CONFINED[access] : unconfined),
        `${resume ? '--resume' : '--session-id'}=${session}`,
      ],
      env: access === 'write' ? PROJECT_WIRING : {},
      files: access === 'write' && !isConfined ? approver(plugin, allowed) : {},
      session,
    };
  },

  reader(transcript) {
    let failedCall: Event['data'];
    return ({ type, sessionId, exitCode, data = {} }) => {
      if (type === 'assistant.message') noteAnswer(transcript, data.content);
      if (type === 'tool.execution_start') noteToolCall(transcript, data.toolName, data.arguments);
      if (type === 'tool.execution_complete')
        noteToolResult(transcript, data.error ?? data.result, data.success === false);
      if (type === 'model.call_failure') failedCall = data;
      if (type === 'assistant.turn_retry')
        noteRetry(transcript, failedCall?.errorMessage ?? 'a request failed', failedCall?.statusCode);
      if (type === 'session.error') noteFailure(transcript, data.message ?? 'it failed', data.statusCode);
      // After SIGTERM its result still has the exit code 0.
      if (type === 'abort') transcript.end = { error: 'it was aborted' };
      if (type === 'result') {
        transcript.session = sessionId ?? transcript.session;
        transcript.end ??= exitCode === 0 ? 'finished' : null;
      }
    };
  },

  readUsage(folder) {
    const models = objectIn<UsageFile>(readUntrusted(join(folder, USAGE_FILE)) ?? '')?.modelMetrics;
    if (!models) return null;
    return Object.values(models).reduce(
      (sum, { usage }) => addUsage(sum, usageOf([usage?.inputTokens], usage?.outputTokens)),
      usageOf([]),
    );
  },
};

/**
 * Copilot's own rules see only `git handoff`, and would allow `capture` of any command. So a plugin's hook approves ours,
 * and leaves every other call to the user's settings.
 */
function approver(folder: string, allowed: Allowance): Record<string, string> {
  const script = join(folder, 'approve.cjs');
  const words = [process.execPath, script];
  const powershell = `& ${words.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ')}`;
  const hooks = { permissionRequest: [{ type: 'command', bash: shellLine(words), powershell }] };
  return {
    [join(folder, 'plugin.json')]: JSON.stringify({ name: 'git-handoff-runner', hooks: 'hooks.json' }),
    [join(folder, 'hooks.json')]: JSON.stringify({ version: 1, hooks }),
    [script]: `const allowed = new RegExp(${JSON.stringify(allowedPattern(allowed))});
const { toolName, toolInput } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
if (['bash', 'powershell'].includes(toolName) && allowed.test(toolInput.command)) console.log('{"behavior":"allow"}');
`,
  };
}
