// Everything that differs between coding agents. Every command loads the descriptors, so they are data and small pure
// functions, and name anything heavy by import().
import type { HOOK_FILES } from '../generated/hooks.js';
import type { Environment } from '../git/git.js';
import type { Needs } from './runners/confined/needs.js';
import type { LoginCheck } from './runners/logins.js';
import type { Driver } from './runners/runner.js';

export interface Agent {
  /** What `setup` and `--agent` take, and the worker's name unless the user chooses another. */
  name: string;
  /** Such as 'Claude Code'. */
  title: string;
  /** Its name on PATH. */
  program: string;
  /** The options that come before a first prompt, to start a session in a terminal. */
  promptOptions: string[];
  /** The oldest version that is known to work. Null for an agent that was never run. */
  lowestVersion: string | null;
  environment: AgentEnvironment;
  tools: Tools;
  hook: HookFormat;
  /** The agent whose hooks and MCP servers it also loads. */
  borrows?: string;
  /** What set-up installs. The first file is the one that makes the agent run the hook. */
  files(place: Place): AgentFile[];
  /** What is left for the user to do after set-up. */
  steps(place: Place): (string | false)[];
  /** How to run it without a terminal. */
  runner?: () => Promise<Driver>;
  /** How it is logged in. Without this, a runner starts it unchecked. */
  login?: LoginCheck;
  /** What it needs in a sandbox. */
  needs: Needs;
  /** Commands that it may run on a task where there is no sandbox, besides those that every worker may. */
  workerCommands?: string[];
}

/** How a program can tell that the agent started it. */
export interface AgentEnvironment {
  isInside(env: Environment): boolean;
  /** The variable that holds the session's id, if there is one. */
  session?: string;
  /** All the variables that name the agent or its session. */
  variables: RegExp;
  /** When two agents' variables are set, this agent is more likely the one that started the other. */
  usuallyOuter?: boolean;
}

/** The agent's tools, by the names in its hook events. Those in `COMMON_TOOLS` need not be listed again. */
export interface Tools {
  /** These run the line in `command`. */
  shell?: string[];
  /** These change the files that their input names, or that a patch in it does. */
  edit?: string[];
  /** These change no working file. A tool that is in no list is taken to change anything. */
  harmless?: string[];
  /** These are harmless only with such an input. */
  harmlessIf?: Record<string, (input: Fields) => boolean>;
  /** The fields of an input that name a file. */
  pathFields?: string[];
  /** The fields by which a shell command runs in another folder. */
  folderFields?: string[];
  /** What comes before the name of one of our MCP tools. */
  mcpPrefixes: string[];
}

export type Fields = Record<string, unknown>;

/** How the agent's hook events are read and answered. */
export interface HookFormat {
  /** Its names for the start of a session, a tool call that is about to run, and a turn that ended in a failure. */
  events: { start: string; tool: string; failure?: string };
  /** Reads the folder and the session from an event that does not have them as `cwd` and `session_id`. */
  originOf?(event: Fields): { cwd: unknown; session: unknown };
  /** Whether this agent sent the event. It is for an agent that borrows hooks, and that its variables do not reveal. */
  isOwn?(event: Fields): boolean;
  /** The reply that gives the model this text. */
  prime(text: string): object;
  /** The reply that stops a tool call. */
  deny(reason: string): object;
}

/** Where a set-up goes: into the project, into files there that git does not track, or into the user's own settings. */
export interface Place {
  scope: 'project' | 'local' | 'user';
  /** The folder that a variable names in place of the agent's usual one. Only the user's own settings move. */
  movedBy(variable: string): string | undefined;
}

/** A relative path starts at the worktree, or for the user's own settings at the home folder. */
export type AgentFile = { path: string } & (
  | { kind: 'copy'; what: string; source: keyof typeof HOOK_FILES }
  | ({ kind: 'hooks' } & HookEntries)
  /** The server goes into the object `under`, by default `mcpServers`. */
  | ({ kind: 'json-server'; server: Fields; under?: string } & JsonDialect)
  | { kind: 'toml-server'; server: Fields & { command: string; args: string[] } }
);

export interface HookEntries extends JsonDialect {
  /** Our entry in the list of each event: a handler, or a group with the handler in `hooks`. */
  entries: Record<string, Fields>;
  /** Each user approves a hook's exact definition, so one that runs the right command is left as it is. */
  approved?: boolean;
  /** A setting that switches every hook off, and the files beside this one that override it. */
  offSwitch?: { setting: string; overriddenIn: string[] };
}

export interface JsonDialect {
  /** What a new file starts with. */
  header?: Fields;
  /** Whether the agent accepts comments and trailing commas. */
  comments?: boolean;
}
