import type { Agent } from './descriptor.js';

/** Says so if the output of the agent's `--version` names one that is too old. */
export function versionProblem({ title, lowestVersion }: Agent, output: string): string | undefined {
  const found = /\d+\.\d+\.\d+/.exec(output)?.[0];
  if (!found || !lowestVersion || found.localeCompare(lowestVersion, 'en', { numeric: true }) >= 0) return undefined;
  return `${title} is at ${found}, and the lowest version known to work is ${lowestVersion}`;
}
