import type { SandboxPlan } from '../generated/types.js';
import { listOf } from './text.js';

/** What is confined and how, as clauses of one line each. */
export function sandboxText({ by, obstacle, network, readable, writable, variables }: SandboxPlan): string[] {
  if (obstacle) return [obstacle.message, ...obstacle.remedy.split('\n')];
  if (by === null) return ["off, so what 'run' starts has all of your own rights"];
  const but = (exceptions: string[]): string => (exceptions.length > 0 ? `, but for ${listOf(exceptions)}` : '');
  return [
    `${by} confines the agents, set-up, checks and hooks of 'run'`,
    `each can change its worktree, its own git and temporary folders, and ${listOf(writable)}`,
    `the key, credentials, sockets and home folder are hidden${but(['toolchains', ...readable])}`,
    `secret-looking variables are unset${but(variables)}`,
    network.length > 0
      ? `the network reaches only ${listOf(network)} and each agent's provider`
      : 'the network is open',
  ];
}
