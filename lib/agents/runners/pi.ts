import { homedir } from 'node:os';
import { join } from 'node:path';
import { readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Environment } from '../../git/git.js';
import { type Driver, eventsIn, objectIn } from './runner.js';

interface Message {
  role?: string;
  stopReason?: string;
  errorMessage?: string;
  content?: { type?: string; text?: string }[];
}

interface Event {
  type?: string;
  id?: string;
  message?: Message;
}

export const pi: Driver = {
  bound: { exact: true, how: 'an extension that aborts Pi before one more request, or any retry' },
  lostSession: /No session found matching/,

  argsFor: ({ tools, maxRequests, fork, folder }, own) => [
    ...['-p', '--mode', 'json'],
    ...(tools ? [] : ['--no-tools']),
    ...own,
    ...(maxRequests ? ['-e', saveLimiter(folder, maxRequests)] : []),
    ...(fork ? ['--fork', fork] : []),
  ],

  // Pi exits 0 after a failed request, so only its last message says how the turn ended.
  read(output) {
    const events = eventsIn<Event>(output);
    const answers = events
      .flatMap(({ type, message }) => (type === 'message_end' && message?.role === 'assistant' ? [message] : []))
      .filter(({ stopReason }) => stopReason !== 'aborted');
    const last = answers.at(-1);
    const reply = last?.content?.flatMap(({ type, text }) => (type === 'text' ? [text] : [])).join('') ?? '';
    const error = last?.errorMessage ?? `it stopped without a final reply, after ${answers.length} model request(s)`;
    const ended = events.some(({ type }) => type === 'agent_end');
    return {
      session: events.find(({ type }) => type === 'session')?.id ?? null,
      result: ended ? (last?.stopReason === 'stop' ? { reply } : { error }) : null,
      requests: answers.length,
    };
  },

  login(ask, own, env) {
    const chosen = own.flatMap((word, index) => (/^--(provider|model)$/.test(word) ? own.slice(index, index + 2) : []));
    const which = chosen.length > 0 ? chosen : defaultProvider(env);
    const check = objectIn<{ status?: string; authType?: string }>(
      ask(['auth', 'check', ...which, '--json', '--no-refresh']).stdout,
    );
    if (!check) return 'unknown';
    if (check.status !== 'ready') return 'none';
    return check.authType === 'oauth' ? 'account' : 'api-key';
  },
};

function defaultProvider(env: Environment): string[] {
  const folder = env.PI_CODING_AGENT_DIR || join(env.HOME || homedir(), '.pi', 'agent');
  const text = readFileIfPresent(join(folder, 'settings.json'))?.toString() ?? '';
  const provider = objectIn<{ defaultProvider?: string }>(text)?.defaultProvider;
  return provider ? ['--provider', provider] : [];
}

function saveLimiter(folder: string, maxRequests: number): string {
  const path = join(folder, 'limit.js');
  const source = `export default (pi) => {
  let left = ${maxRequests};
  pi.on('turn_start', (_, context) => { if (--left < 0) context.abort(); });
  pi.on('message_end', ({ message }) => { if (message.stopReason === 'error') left = 0; });
};
`;
  savePrivateFile(path, source, { durable: false });
  return path;
}
