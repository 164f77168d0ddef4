import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'jsonc-parser';
import type { Environment } from '../../git/git.js';
import { type Driver, hasOption, type TurnOptions, watchedBound } from './runner.js';
import { addUsage, noteAnswer, noteFailure, noteRetry, noteToolCall, noteToolResult, usageOf } from './transcript.js';

interface Event {
  type?: string;
  sessionID?: string;
  part?: {
    text?: string;
    tool?: string;
    state?: { input?: object; status?: string; output?: string; error?: string };
    reason?: string;
    tokens?: { input?: number; output?: number; reasoning?: number; cache?: { read?: number; write?: number } };
    cost?: number;
  };
  error?: { name?: string; data?: { message?: string; statusCode?: number } };
  /** Our plugin's `retry` has these. */
  message?: string;
  next?: number;
}

export const opencode: Driver<Event> = {
  bound: watchedBound('OpenCode'),
  lostSession: /Session not found/,

  commandFor(turn, own, env) {
    const path = join(turn.folder, 'runner.js');
    const config = parse(env.OPENCODE_CONFIG_CONTENT ?? '') ?? {};
    return {
      args: [
        ...['run', '--format', 'json'],
        ...(turn.isConfined && !hasOption(own, '--auto') ? ['--auto'] : []),
        // Without a title, it spends a request on making one up.
        ...(hasOption(own, '--title') ? [] : ['--title', 'git handoff']),
        // --pure would leave out our plugin, and with it the limits on tools.
        ...own.filter((word) => turn.access === 'write' || word !== '--pure'),
        ...(turn.resume ? ['--session', turn.resume] : []),
      ],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          ...config,
          plugin: [...(config.plugin ?? []), pathToFileURL(path).href],
        }),
        // The project's plugins are among the files under review.
        ...(turn.access === 'read' && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
      },
      files: { [path]: plugin(turn, env) },
    };
  },

  // No event closes the output. The turn has ended well if its last step stopped by itself.
  reader:
    (transcript) =>
    ({ type, sessionID, part = {}, error, message, next }) => {
      transcript.session ??= sessionID ?? null;
      if (type === 'step_start' || type === 'text') noteAnswer(transcript, part.text);
      if (type === 'answer') transcript.trouble = null;
      if (type === 'tool_use') {
        noteToolCall(transcript, part.tool, part.state?.input);
        noteToolResult(transcript, part.state?.error ?? part.state?.output, part.state?.status === 'error');
      }
      if (type === 'retry') noteRetry(transcript, String(message), null, next);
      if (type === 'error')
        noteFailure(
          transcript,
          [error?.name, error?.data?.message].filter(Boolean).join(': '),
          error?.data?.statusCode,
        );
      if (type === 'step_finish') {
        const { input, cache, output = 0, reasoning = 0 } = part.tokens ?? {};
        transcript.usage = addUsage(
          transcript.usage,
          usageOf([input, cache?.read, cache?.write], output + reasoning, part.cost),
        );
        if (part.reason === 'stop') transcript.end = 'finished';
      }
    },
};

/** Rules by tool. Of those that match a call, the last decides. */
function permissionsFor({ access, isConfined, allowed }: TurnOptions): object {
  const { prefixes, lines, mcpPrefixes } = allowed;
  const each = (patterns: string[], action: string): object =>
    Object.fromEntries(patterns.map((pattern) => [pattern, action]));
  if (isConfined && access === 'write') return {};
  if (isConfined && access === 'read') return each(['edit', 'task', 'webfetch'], 'deny');
  if (access !== 'write') return each(access === 'read' ? ['edit', 'bash', 'task', 'webfetch'] : ['*'], 'deny');
  const bash = each([...prefixes.map((prefix) => `${prefix} *`), ...lines], 'allow');
  return {
    bash,
    ...each(
      mcpPrefixes.map((prefix) => `${prefix}*`),
      'allow',
    ),
  };
}

const USABLE_TOOLS = { write: null, read: ['read', 'grep', 'glob', 'list'], none: [] };
const CONFINED_TOOLS = { ...USABLE_TOOLS, read: [...USABLE_TOOLS.read, 'bash'] };

/** In a sandbox these variables lead OpenCode to its own state. The commands that it runs need them as they usually are. */
function usualFolders({ HOME: home = '', XDG_DATA_HOME: data }: Environment): Environment {
  return {
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_DATA_HOME: data || join(home, '.local', 'share'),
    XDG_STATE_HOME: join(home, '.local', 'state'),
    XDG_CACHE_HOME: join(home, '.cache'),
  };
}

/**
 * OpenCode waits out a usage limit in silence, and only a plugin hears of it. Ours also puts our rules after the user's,
 * where merged settings would replace a plain "bash": "ask" and so allow everything.
 */
function plugin(turn: TurnOptions, env: Environment): string {
  return `const permissions = ${JSON.stringify(permissionsFor(turn))};
const usable = ${JSON.stringify((turn.isConfined ? CONFINED_TOOLS : USABLE_TOOLS)[turn.access])};
const folders = ${JSON.stringify(turn.isConfined ? usualFolders(env) : {})};
const expand = (rules) => (typeof rules === 'string' ? { '*': rules } : { ...rules });
const print = (event) => console.log(JSON.stringify(event));

export const GitHandoffRunner = async () => ({
  config(config) {
    config.permission = expand(config.permission);
    for (const [tool, ours] of Object.entries(permissions)) {
      const theirs = expand(config.permission[tool]);
      if (typeof ours === 'string') delete config.permission[tool];
      config.permission[tool] = typeof ours === 'string' ? ours : { ...theirs, ...ours };
    }
    // Otherwise the first call that needs approval ends the turn.
    config.experimental = { continue_loop_on_deny: true, ...config.experimental };
  },
  'shell.env'(_, { env }) {
    Object.assign(env, folders);
  },
  'tool.execute.before'({ tool }) {
    if (usable && !usable.includes(tool)) throw new Error('This run may not use ' + tool);
  },
  event({ event: { type, properties } }) {
    if (type === 'session.status' && properties.status.type === 'retry') print({ ...properties.status, sessionID: properties.sessionID });
    // Its own output leaves out the steps of subagents.
    if (type === 'message.part.updated' && properties.part.type === 'step-start') print({ type: 'answer' });
  },
});
`;
}
