import { type Driver, eventsIn, objectIn } from './runner.js';

interface Event {
  type?: string;
  subtype?: string;
  session_id?: string;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  message?: { id?: string };
}

const WITH_TOOLS = ['--permission-mode', 'acceptEdits', '--allowedTools=Bash(git handoff *),mcp__handoff'];
const WITHOUT_TOOLS = ['--tools=', '--strict-mcp-config'];

export const claude: Driver = {
  bound: { exact: true, how: "Claude Code's --max-turns, with retries off" },
  lostSession: /No conversation found with session ID/,

  argsFor: ({ tools, maxRequests, fork }, own) => [
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...(tools ? WITH_TOOLS : WITHOUT_TOOLS),
    ...own,
    ...(maxRequests ? ['--max-turns', String(maxRequests)] : []),
    ...(fork ? ['--resume', fork, '--fork-session'] : []),
  ],

  envFor: ({ maxRequests }) => (maxRequests ? { CLAUDE_CODE_MAX_RETRIES: '0' } : {}),

  read(output) {
    const events = eventsIn<Event>(output);
    const end = events.findLast(({ type }) => type === 'result');
    // A failed request ends with the subtype 'success' too.
    const succeeded = end?.subtype === 'success' && !end.is_error;
    const error = end?.result || end?.errors?.join('; ') || String(end?.subtype);
    return {
      session: end?.session_id ?? null,
      result: end ? (succeeded ? { reply: end.result ?? '' } : { error }) : null,
      requests: new Set(events.filter(({ type }) => type === 'assistant').map(({ message }) => message?.id)).size,
    };
  },

  login(ask) {
    const status = objectIn<{ loggedIn?: boolean; authMethod?: string; apiKeySource?: string }>(
      ask(['auth', 'status']).stdout,
    );
    if (!status) return 'unknown';
    if (!status.loggedIn) return 'none';
    // A cloud provider such as Bedrock is 'third_party', and bills each request as a key does.
    return status.apiKeySource || /^(api_key|third_party)/.test(status.authMethod ?? '') ? 'api-key' : 'account';
  },
};
