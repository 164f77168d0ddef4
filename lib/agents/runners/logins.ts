// How each agent is logged in, found without a model request. These stand apart from the drivers, which load on demand,
// because the library's `assertReady` is synchronous.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readFileIfPresent } from '../../files.js';
import type { Environment } from '../../git/git.js';
import type { Answer } from '../../launcher/probe.js';
import { objectIn } from './runner.js';

/** `unknown` is for a program that cannot be asked, or gave no clear answer. No kind proves that a login is valid. */
export type Login = 'account' | 'api-key' | 'none' | 'unknown';

export type Ask = (args: string[]) => Answer;

/** `own` holds the user's options for the program, and `env` what it would inherit. */
export type LoginCheck = (ask: Ask, own: string[], env: Environment) => Login;

const homeIn = (env: Environment): string => env.HOME || homedir();
const textOf = (...path: string[]): string => readFileIfPresent(join(...path))?.toString() ?? '';

export const claudeLogin: LoginCheck = (ask) => {
  const status = objectIn<{ loggedIn?: boolean; authMethod?: string; apiKeySource?: string }>(
    ask(['auth', 'status']).stdout,
  );
  if (!status) return 'unknown';
  if (!status.loggedIn) return 'none';
  // A cloud provider such as Bedrock is 'third_party', and bills each request as a key does.
  return status.apiKeySource || /^(api_key|third_party)/.test(status.authMethod ?? '') ? 'api-key' : 'account';
};

/** Codex's answer quotes part of the API key, so none of its text is passed on. */
export const codexLogin: LoginCheck = (ask) => {
  const { status, stdout, stderr } = ask(['login', 'status']);
  if (status === 0) return /API key/i.test(stdout + stderr) ? 'api-key' : 'account';
  // Codex also says 'not logged in' for a provider that takes its key from the environment, and yet works.
  return 'unknown';
};

export const piLogin: LoginCheck = (ask, own, env) => {
  const chosen = own.flatMap((word, index) => (/^--(provider|model)$/.test(word) ? own.slice(index, index + 2) : []));
  const settings = textOf(env.PI_CODING_AGENT_DIR || join(homeIn(env), '.pi', 'agent'), 'settings.json');
  const provider = objectIn<{ defaultProvider?: string }>(settings)?.defaultProvider;
  const which = chosen.length === 0 && provider ? ['--provider', provider] : chosen;
  const check = objectIn<{ status?: string; authType?: string }>(
    ask(['auth', 'check', ...which, '--json', '--no-refresh']).stdout,
  );
  if (!check) return 'unknown';
  if (check.status !== 'ready') return 'none';
  return check.authType === 'oauth' ? 'account' : 'api-key';
};

/** Gemini CLI has no command that reports its login. Its settings, which may hold comments, name the method that the user chose. */
export const geminiLogin: LoginCheck = (_ask, _own, env) => {
  const settings = textOf(env.GEMINI_CLI_HOME || homeIn(env), '.gemini', 'settings.json');
  const method = /^(?!\s*\/\/).*"selectedType"\s*:\s*"([^"]+)"/m.exec(settings)?.[1];
  if (method) return method === 'oauth-personal' ? 'account' : 'api-key';
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'account';
  // A key may also be in one of the .env files that it reads.
  return env.GEMINI_API_KEY || env.GOOGLE_GENAI_USE_VERTEXAI ? 'api-key' : 'unknown';
};

/** Where no model is chosen, OpenCode may pick any provider, so every one must have an account. */
export const opencodeLogin: LoginCheck = (ask, own, env) => {
  type Config = { model?: string; provider?: Record<string, { options?: { apiKey?: string } }> };
  const config = objectIn<Config>(ask(['debug', 'config', '--pure']).stdout);
  if (!config) return 'unknown';
  const data = env.XDG_DATA_HOME || join(homeIn(env), '.local', 'share');
  const stored = objectIn<Record<string, { type?: string }>>(textOf(data, 'opencode', 'auth.json')) ?? {};
  const chosen = /(?:^| )(?:-m|--model)[ =]([^/ ]+)/.exec(own.join(' '))?.[1] ?? config.model?.split('/')[0];
  const providers = chosen ? [chosen] : Object.keys({ ...stored, ...config.provider });
  const types = providers.map((name) => (config.provider?.[name]?.options?.apiKey ? 'api' : stored[name]?.type));
  if (types.includes('api')) return 'api-key';
  return types.length > 0 && types.every((type) => type === 'oauth') ? 'account' : 'unknown';
};

/** Copilot CLI has no command that reports its login. It takes a token from the environment, its own login, or that of GitHub's `gh`. */
export const copilotLogin: LoginCheck = (_ask, _own, env) => {
  if (env.COPILOT_PROVIDER_BASE_URL) return 'api-key';
  if (env.COPILOT_GITHUB_TOKEN || env.GH_TOKEN || env.GITHUB_TOKEN) return 'account';
  const config = textOf(env.COPILOT_HOME || join(homeIn(env), '.copilot'), 'config.json');
  const gh = env.GH_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(homeIn(env), '.config'), 'gh');
  return /"logged_?in_?users"\s*:\s*\[\s*\{/i.test(config) || existsSync(join(gh, 'hosts.yml')) ? 'account' : 'unknown';
};

export const cursorLogin: LoginCheck = (ask, own, env) => {
  if (env.CURSOR_API_KEY || own.some((word) => word.startsWith('--api-key'))) return 'api-key';
  const { stdout, stderr } = ask(['status']);
  if (/not (logged in|authenticated)/i.test(stdout + stderr)) return 'none';
  return /logged in|login successful/i.test(stdout + stderr) ? 'account' : 'unknown';
};
