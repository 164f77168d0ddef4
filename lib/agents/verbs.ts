/** The verbs by which a worker writes the store. None runs another command, so an agent may use them without asking. */
export const WORKER_VERBS: string[] = `abandon add block claim close done edit memory note reconcile recover redirect
  release renew reopen resume submit sync wait yield`.split(/\s+/);

/** The tools of our MCP server. The guard needs their names, and must not load the server. */
export const MCP_TOOLS: string[] =
  'add claim list memory_read memory_write resume show status submit update yield'.split(' ');
