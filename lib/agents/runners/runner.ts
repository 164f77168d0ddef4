// What git-handoff needs to know about a program that runs an agent without a terminal.
import type { Environment } from '../../git/git.js';
import type { LogSink } from '../../ledger/logs/writer.js';
import type { Trouble } from './trouble.js';

/** An agent's program, as this machine's git config describes it. */
export interface Runner {
  /** The agent's name, which is also what it acts as. */
  name: string;
  /** The name of a known agent, `acp` for one that speaks the Agent Client Protocol, or `command` for the user's own program. */
  kind: string;
  /** The known agent whose login, settings and hosts it uses, if any. */
  like: string | undefined;
  /** What else it needs in a sandbox: paths in the home folder, secret variables, and hosts. */
  loginFiles: string[];
  passEnv: string[];
  network: string[];
  /** The program, and any words that come before ours. */
  command: string[];
  /** The user's own options, which follow ours. */
  args: string[];
  /** The starts of further commands that it may run without asking. */
  allow: string[];
  allowApiKey: boolean;
  /** Whether it keeps its tools in a relay's stage. */
  relayTools: boolean;
  loadDriver(): Promise<Driver>;
}

/** What an agent may do without asking, on top of what its user's settings allow. */
export interface Allowance {
  /** Commands that may be followed by any arguments. */
  prefixes: string[];
  /** Whole command lines. */
  lines: string[];
  /** What comes before the name of one of our MCP tools. */
  mcpPrefixes: string[];
}

/** What one turn of an agent is to do, and may. */
export interface TurnOptions {
  /** `write` is for a worker. `read` is for a reviewer, who can change nothing. With `none` it can only answer. */
  access: 'write' | 'read' | 'none';
  prompt: string;
  /** In our sandbox it may run any command without asking, a reviewer too, and its own sandbox is off. */
  isConfined?: boolean;
  /** It applies only with `write`, and outside a sandbox. */
  allowed: Allowance;
  /** Folders outside the worktree that it must be able to write. */
  writable?: string[];
  /** The most model requests. With a bound, retries are switched off too. */
  maxRequests?: number;
  /** The US dollars that it may spend, for a program that can be told. */
  budgetUsd?: number;
  /** Messages may come during the turn, so a program that can take them is to keep reading its input. */
  isLive?: boolean;
  /** An earlier session to continue. */
  resume?: string;
  /** An earlier session to continue in a copy, which leaves that one as it was. Claude Code, Codex and Pi can. */
  fork?: string;
  /** A private folder for the files that the program's options name. */
  folder: string;
  /** A private folder that the program can write. */
  outputFolder: string;
}

/** The command line, variables and files that start the program for one turn. */
export interface AgentCommand {
  /** The prompt is never among them. It goes to standard input, where no shell or option parser reads it. */
  args: string[];
  /** The words of a program of ours that starts the agent's, and prints its events. */
  through?: string[];
  env?: Environment;
  /** Files that the options name, by path. */
  files?: Record<string, string>;
  /** The prompt, if the program would otherwise read part of it as its own syntax. */
  prompt?: string;
  /** Set where the options make the program read its input in this form. */
  live?: LiveFormat;
  /** The session's id, if we choose it. */
  session?: string;
}

export interface Usage {
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  /** Null unless the agent reports it. */
  costUsd: number | null;
}

/** What an agent's output says so far. */
export interface Transcript {
  session: string | null;
  /** The last thing that the model said. */
  message: string;
  /** Null until the agent has said how its turn ended. */
  end: 'finished' | { error: string } | null;
  /** Why its last model request failed, if another task would fail alike. An answer from the model clears it. */
  trouble: Trouble | null;
  usage: Usage | null;
  /** Null where the output does not show them. */
  requests: number | null;
  toolCalls: number;
  /** The tool that it called last, with its command or its file. */
  tool: string | null;
  /** Why it is repeating a request, once it has said that it is. */
  retry: string | null;
  /** The ids of the messages that it has taken from a live input. */
  echoed?: string[];
  /** Is told all that the agent says and does, of which the fields above keep only the latest. */
  log?: LogSink;
}

/** How a program takes its prompt, and further messages, from a standard input that stays open. */
export interface LiveFormat {
  /** The program echoes `id` when the message enters its conversation. */
  lineOf(message: string, id: string): string;
}

/** One kind of program's options and output. */
export interface Driver<Event = never> {
  /** How `maxRequests` is enforced, and whether that is a hard limit. If not, the output is watched. */
  bound: { exact: boolean; how: string };
  /** `own` holds the user's options, and `env` what the program will inherit. */
  commandFor(turn: TurnOptions, own: string[], env: Environment): AgentCommand;
  /** Gives a function that folds each event of the program's JSON Lines into the transcript. Plain text has none. */
  reader?(transcript: Transcript): (event: Event) => void;
  /** Reads a line of standard error, for a program that announces its retries only there. */
  readErrorLine?(line: string, transcript: Transcript): void;
  /** Reads the usage from a file that the program left in `outputFolder`. */
  readUsage?(folder: string): Usage | null;
  /** Whether the usage that it reports includes the earlier runs of a session, or only its cost does. */
  countsWholeSession?: boolean | 'cost';
  /** Whether the program ends by itself once it has spent `budgetUsd`. */
  takesBudget?: boolean;
  /** Exit statuses that name a cause. */
  exits?: Record<number, Trouble['kind']>;
  /** What it says when it is to continue a session that is gone. It has made no request then. */
  lostSession?: RegExp;
}

/** The bound of a program that has no option for one. */
export function watchedBound(title: string): Driver['bound'] {
  const how = `${title} has no such option, so it is ended at the tool call or retry that would need one more request`;
  return { exact: false, how };
}

/** Whether the user's own options have one of these, which then replaces ours. */
export function hasOption(own: string[], ...names: string[]): boolean {
  return own.some((word) => names.includes(word.split('=')[0] as string));
}

/** Undefined for anything but a JSON object, such as a line that a kill cut short. */
export function objectIn<Shape>(text: string): Shape | undefined {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
