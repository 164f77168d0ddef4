// What git-handoff needs to know about a program that runs an agent without a terminal.
import type { Environment } from '../../git/git.js';

export type RunnerKind = 'claude' | 'codex' | 'pi' | 'command';

/** An agent's program, as this machine's git config describes it. */
export interface Runner {
  /** The agent's name, which is also what it acts as. */
  name: string;
  kind: RunnerKind;
  /** The program, and any words that come before ours. */
  command: string[];
  /** The user's own options, which follow ours. */
  args: string[];
  allowApiKey: boolean;
  /** Whether it keeps its tools in a relay's stage. */
  relayTools: boolean;
  driver: Driver;
}

/** One run of an agent. */
export interface Turn {
  /** Without tools it can only answer. */
  tools: boolean;
  /** Folders outside the worktree that it must be able to write. */
  writable?: string[];
  /** The most model requests. With a bound, retries are switched off too. */
  maxRequests?: number;
  /** An earlier session to continue in a copy, which leaves that one as it was. */
  fork?: string;
  /** A private folder for the run's prompt and output. */
  folder: string;
}

/** What an agent's output says so far. */
export interface Transcript {
  session: string | null;
  /** Null until the agent has said how its turn ended. */
  result: { reply: string } | { error: string } | null;
  /** Null where the output does not show them. */
  requests: number | null;
  /** The agent is about to make a request that its own options could not forbid. */
  overrun?: string;
}

/** `unknown` is for a program that cannot be asked, or gave no clear answer. No kind proves that a login is valid. */
export type Login = 'account' | 'api-key' | 'none' | 'unknown';

export type Ask = (args: string[]) => { status: number | null; stdout: string; stderr: string };

/** One kind of program's options and output. */
export interface Driver {
  /** How `maxRequests` is enforced, and whether that is a hard limit. */
  bound: { exact: boolean; how: string };
  /** The prompt always goes to standard input, where no shell or option parser reads it. */
  argsFor(turn: Turn, own: string[]): string[];
  envFor?(turn: Turn): Environment;
  read(output: string, turn: Pick<Turn, 'maxRequests'>): Transcript;
  /** Asks the program, without a model request. */
  login?(ask: Ask, own: string[], env: Environment): Login;
  /** What it says when it is to continue a session that is gone. It has made no request then. */
  lostSession?: RegExp;
}

/** The objects in JSON Lines output. A line that a kill cut short, or that is no JSON, is skipped. */
export function eventsIn<Event>(output: string): Event[] {
  return output.split('\n').flatMap((line) => objectIn<Event>(line) ?? []);
}

export function objectIn<Shape>(text: string): Shape | undefined {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
