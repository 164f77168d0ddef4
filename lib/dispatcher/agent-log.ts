// The log of one of a run's agents.
import type { AgentState } from '../agents/runners/confined/state.js';
import type { Activity, AgentRun } from '../agents/runners/run-agent.js';
import type { Environment } from '../git/git.js';
import type { Clone } from '../ledger/logs/layout.js';
import { LONGEST_LINE } from '../ledger/logs/passages.js';
import { pruneLogs } from '../ledger/logs/prune.js';
import type { LogWriter } from '../ledger/logs/writer.js';
import { SecretVariables } from '../workspace/secret-variables.js';

/** Masks the values of secret variables, and the tokens that the agent's login has had up to each call. */
export function maskFor(env: Environment, state?: AgentState): (text: string) => string {
  let secrets: SecretVariables | undefined;
  let tokenCount = 0;
  return (text) => {
    const tokens = state?.secrets() ?? {};
    if (!secrets || Object.keys(tokens).length !== tokenCount) secrets = new SecretVariables({ ...env, ...tokens });
    tokenCount = Object.keys(tokens).length;
    return secrets.mask(text);
  };
}

/** What the live table says that the agent is doing. */
export function activityText({ trouble, tool, message }: Activity): string {
  const said = message.trimEnd();
  return (trouble?.message ?? tool ?? (said.slice(said.lastIndexOf('\n') + 1) || 'working')).slice(0, LONGEST_LINE);
}

/** The clone's logs are pruned after so many agents, so that a run of many days keeps to their bound too. */
const PRUNE_AFTER = 25;
let closedCount = 0;

export function closeLog(clone: Clone, log: LogWriter, { outcome, text, summary }: AgentRun): void {
  if (outcome !== 'finished' && !text.startsWith(summary)) log.add('remark', text);
  log.close(summary);
  if (++closedCount % PRUNE_AFTER === 0) pruneLogs(clone);
}
