// What an agent's program needs in a sandbox, where the user's home folder is out of sight.
import type { Environment } from '../../../git/git.js';

export interface Needs {
  /** Each task gets folders of its own in their place. */
  folders: StateFolder[];
  /** Secret variables that log this agent in. */
  loginVariables?: string[];
  /** Why the value of such a variable must not enter a sandbox, if so. */
  objectionTo?(token: string, env: Environment): string | undefined;
  /** What the user does to get a login that can be taken into a sandbox. */
  howToLogIn: string;
  /** Found in the text of its settings if it keeps its login in the system's keychain. */
  keychainSetting?: RegExp;
  /** The secret variables, besides the API keys, that it keeps under `allowApiKey`. */
  keyVariables?: RegExp;
  /** Finds the names of more such variables in the text of its settings. The name is the first group. */
  keyReferences?: RegExp;
  /** Its provider's hosts, for a network that is not open. */
  hosts: string[];
  /** The hosts of each provider that it can use. They count if its login or a variable names that provider. */
  providers?: Record<string, string[]>;
  /** Variables whose value is the address of a provider of the user's choice. */
  addressVariables?: RegExp;
  /** Set inside, or unset. */
  env?: Environment;
}

/** The folder `$VARIABLE/below`. */
export interface StateFolder {
  variable: string;
  /** The variable's default, relative to the home folder. */
  usual: string;
  below?: string;
  /** The user's files that it gets a copy of. */
  settings?: SettingsFile[];
  /** The user's folders that it can read, and not change. */
  shown?: string[];
  login?: LoginFile;
  /** The folders of other tools that the variable would move too. Links lead those tools back to the usual place. */
  neighbours?: string[];
}

/** A file in JSON or TOML is copied without the parts named here. A field's path has dots between its keys. */
export interface SettingsFile {
  name: string | RegExp;
  /** It lies in the home folder itself, unless the variable is set. */
  inHome?: boolean;
  /** The only top-level fields to copy. */
  only?: string[];
  /** Fields that would ask for permission, start a sandbox of the agent's own, or keep its state elsewhere. */
  without?: string[];
  /** The table of MCP servers, of which only ours is copied. Others hold the logins of other services. */
  servers?: string;
  /** A table of variables, which loses its secrets as the environment does. */
  variables?: string;
}

/** A JSON file. Of all that an agent writes, only these tokens and times ever get back to the user's files. */
export interface LoginFile {
  name: string;
  /** The field that holds the login, or `*` if each field holds one. By default the whole file is one login. */
  under?: string;
  tokens: string[];
  /** Fields with a time, in milliseconds or as a date. The first says which of two logins is the newer. */
  times: string[];
  /** A field that names the account, and so stays the same when the login is refreshed. */
  account?: string;
  /** On macOS, the name of the keychain's item that holds this file's content. */
  keychainItem?(env: Environment): string;
}

/** For the agents that work with many providers. */
export const PROVIDER_HOSTS: Record<string, string[]> = {
  anthropic: ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com'],
  openai: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  google: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
  gemini: ['generativelanguage.googleapis.com'],
  'github-copilot': ['*.githubcopilot.com', 'api.github.com'],
  opencode: ['opencode.ai'],
  openrouter: ['openrouter.ai'],
  deepseek: ['api.deepseek.com'],
  groq: ['api.groq.com'],
  mistral: ['api.mistral.ai'],
  xai: ['api.x.ai'],
};
