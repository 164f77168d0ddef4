import type { Environment } from '../../git/git.js';
import { withoutLocation } from '../../git/repository.js';
import { AGENTS } from '../registry.js';
import type { Runner } from './runner.js';

/** What an agent sets for the programs that it starts. A child that kept these would pass for its parent. */
const IDENTITY = [
  /^(AI_AGENT|GIT_HANDOFF_(AGENT|SESSION|RELAY|STAGE|NOTES|MAX_ROUNDS|ACCESS|TASK|SLOT))$/,
  ...AGENTS.map(({ environment }) => environment.variables),
];

/** With one of these set, an agent may bill it instead of the user's subscription, and not say so. */
const API_KEY = /(^|_)API_KEY$|^(ANTHROPIC_AUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK)$/i;

export function environmentFor({ name, allowApiKey }: Runner, parent: Environment): Environment {
  const withheld = allowApiKey ? IDENTITY : [...IDENTITY, API_KEY];
  const kept = Object.entries(withoutLocation(parent)).filter(([key]) => !withheld.some((names) => names.test(key)));
  return { ...Object.fromEntries(kept), GIT_HANDOFF_AGENT: name };
}
