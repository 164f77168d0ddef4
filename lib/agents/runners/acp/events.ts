// What passes between the runner and its client of the Agent Client Protocol. The client is a process of its own beside the
// agent, so an agent's messages are parsed inside its sandbox, and the turn is supervised like any other agent's.

/** The client reads this from a file. The prompt is its standard input. */
export interface ClientSettings {
  permissions: Permissions;
  /** The words that start our MCP server, if the agent is to have it. */
  mcpServer: string[] | null;
  /** The session to continue. */
  resume: string | null;
  /** The id of the agent's way to log in, for one that must be told. */
  authMethod: string | null;
}

export interface Permissions {
  /** `work` is reading, editing in the worktree, our MCP tools, and the commands below. */
  level: 'all' | 'work' | 'read';
  /** A regular expression for whole command lines. */
  commands: string;
}

/** The client prints one of these a line. */
export type ClientEvent =
  /** Only for a session that the agent can continue. */
  | { type: 'session'; id: string }
  | { type: 'words'; text: string; isFirst: boolean }
  | { type: 'thinking' }
  | { type: 'tool'; text: string }
  | { type: 'result'; text: string; hasFailed: boolean }
  | { type: 'remark'; text: string }
  /** For the whole session. */
  | { type: 'cost'; usd: number }
  /** For this turn. */
  | { type: 'tokens'; input: number; output: number }
  | { type: 'end'; stopReason: string }
  | { type: 'error'; code: number | null; message: string };

export const LOST_SESSION = 'its session cannot be continued';
