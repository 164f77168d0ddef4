// Everything that differs between coding agents. Every command loads the descriptors, so they are data and small pure
// functions, and name anything heavy by import().
import type { HOOK_FILES } from '../generated/hooks.js';
import type { Environment } from '../git/git.js';
import type { LoginCheck } from './runners/logins.js';
import type { Driver } from './runners/runner.js';

export interface Agent {
  /** What `setup` and `--agent` take, and the worker's name unless the user chooses another. */
  name: string;
  /** Such as 'Claude Code'. */
  title: string;
  /** Its name on PATH. */
  program: string;
  /** The oldest version that is known to work. Null for an agent that was never run. */
  lowestVersion: string | null;
  environment: AgentEnvironment;
  tools: Tools;
  hook: HookFormat;
  /** What set-up installs. The first file is the one that makes the agent run the hook. */
  files(place: Place): AgentFile[];
  /** What is left for the user to do after set-up. */
  steps(place: Place): (string | false)[];
  /** How to run it without a terminal. */
  runner?: () => Promise<Driver>;
  /** How it is logged in. Without this, a runner starts it unchecked. */
  login?: LoginCheck;
}

/** How a program can tell that the agent started it. */
export interface AgentEnvironment {
  isInside(env: Environment): boolean;
  /** The variable that holds the session's id, if there is one. */
  session?: string;
  /** All the variables that name the agent or its session. */
  variables: RegExp;
}

/** The agent's tools, by the names that its hook events give them. */
export interface Tools {
  /** These run the line in `command`. */
  shell: string[];
  /** These change the files that their input names. */
  edit: string[];
  /** The fields of an input that name a file. */
  pathFields: string[];
  /** What comes before the name of one of our MCP tools. */
  mcpPrefixes: string[];
}

export type Fields = Record<string, unknown>;

/** How the agent's hook events are read and answered. */
export interface HookFormat {
  /** Its names for the start of a session, a tool call that is about to run, and a turn that ended in a failure. */
  events: { start: string; tool: string; failure?: string };
  /** The reply that gives the model this text. */
  prime(text: string): object;
  /** The reply that stops a tool call. */
  deny(reason: string): object;
}

/** Where a set-up goes: into the project, or into the user's own settings. */
export interface Place {
  scope: 'project' | 'user';
  /** The folder that a variable names in place of the agent's usual one. Only the user's own settings move. */
  movedBy(variable: string): string | undefined;
}

/** A relative path starts at the worktree, or for the user's own settings at the home folder. */
export type AgentFile = { path: string } & (
  | { kind: 'copy'; what: string; source: keyof typeof HOOK_FILES }
  /** `entries` has our entry in the list of each event. */
  | { kind: 'hooks'; entries: Record<string, Fields> }
  | { kind: 'json-server'; server: Fields }
  | { kind: 'toml-server'; server: Fields & { command: string; args: string[] } }
);
