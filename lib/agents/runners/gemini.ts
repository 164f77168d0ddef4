import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { literalPattern } from './command-patterns.js';
import { type Driver, hasOption, type TurnOptions, watchedBound } from './runner.js';
import { noteFailure, notePiece, noteRetry, noteToolCall, noteToolResult, usageOf } from './transcript.js';

interface Event {
  type?: string;
  session_id?: string;
  role?: string;
  content?: string;
  tool_name?: string;
  parameters?: object;
  status?: string;
  output?: string;
  message?: string;
  error?: { type?: string; message?: string };
  stats?: { input_tokens?: number; output_tokens?: number };
}

const READING_TOOLS = ['read_file', 'read_many_files', 'list_directory', 'grep_search', 'glob'];

export const gemini: Driver<Event> = {
  bound: watchedBound('Gemini CLI'),
  lostSession: /Error resuming session/,
  // 41 is its own. The others are an HTTP status modulo 256: 401, 429, 500, 502, 503 and 504.
  exits: {
    41: 'not-logged-in',
    145: 'not-logged-in',
    173: 'usage-limit',
    244: 'outage',
    246: 'outage',
    247: 'outage',
    248: 'outage',
  },

  commandFor(turn, own) {
    const { access, isConfined, resume, folder, prompt } = turn;
    const policy = join(folder, 'policy.toml');
    const mode = hasOption(own, '--approval-mode', '--yolo', '-y')
      ? []
      : ['--approval-mode', isConfined ? 'yolo' : 'auto_edit'];
    // --policy replaces the user's own policies, and --admin-policy adds to them. --skip-trust loads none of the project's
    // settings, whose hooks run commands.
    const options = access === 'write' ? [...mode, `--admin-policy=${policy}`] : ['--skip-trust', `--policy=${policy}`];
    return {
      args: ['--output-format', 'stream-json', ...options, ...own, ...(resume ? ['--resume', resume] : [])],
      env: {
        ...(access === 'write' && { GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
        ...(isConfined && { GEMINI_SANDBOX: 'false' }),
      },
      files: { [policy]: stringify({ rule: rulesFor(turn) }) },
      // It would put the file's content in place of @FILE, whatever tools it has.
      prompt: prompt.replace(/(?<!\\)@/g, '\\@'),
    };
  },

  reader(transcript) {
    // A message arrives in pieces, and only a tool call marks its end.
    let isNewMessage = true;
    let lastError = 'it failed';
    return (event) => {
      const { type, session_id, role, content = '', status, message, error, stats } = event;
      transcript.session ??= session_id ?? null;
      if (type === 'message' && role === 'assistant') {
        notePiece(transcript, content, isNewMessage);
        isNewMessage = false;
      } else if (type === 'tool_use') {
        isNewMessage = true;
        noteToolCall(transcript, event.tool_name, event.parameters);
      } else if (type === 'tool_result') {
        noteToolResult(transcript, error?.message ?? event.output, status === 'error');
      } else if (type === 'error') {
        lastError = message ?? lastError;
      } else if (type === 'result') {
        if (stats) transcript.usage = usageOf([stats.input_tokens], stats.output_tokens);
        if (status === 'success') transcript.end = 'finished';
        // A cancellation is our own doing, and must not hide the trouble that made us end it.
        else if (error?.type !== 'FatalCancellationError') noteFailure(transcript, error?.message ?? lastError);
      }
    };
  },

  readErrorLine(line, transcript) {
    if (/^Attempt \d+ failed/.test(line) && !transcript.end) noteRetry(transcript, line);
  },
};

function rulesFor({ access, isConfined, allowed }: TurnOptions): object[] {
  const allow = { decision: 'allow', priority: 999 };
  const shell = { toolName: 'run_shell_command', ...allow };
  const anyCommand = isConfined ? [{ ...shell, allowRedirection: true }] : [];
  if (access !== 'write')
    return [
      { toolName: '*', decision: 'deny', priority: 998 },
      ...(access === 'read' ? [{ toolName: READING_TOOLS, ...allow }, ...anyCommand] : []),
    ];
  if (isConfined) return anyCommand;
  return [
    { toolName: '*', mcpName: 'handoff', ...allow },
    // It judges each part of a compound command, and refuses redirection and substitution.
    { ...shell, commandPrefix: allowed.prefixes },
    // A pattern is matched against the command as a JSON string, from after the first quote. The last quote is its end.
    ...allowed.lines.map((line) => ({ ...shell, commandRegex: literalPattern(JSON.stringify(line).slice(1)) })),
  ];
}
