import type { Environment } from '../../git/git.js';
import { withoutLocation } from '../../git/repository.js';
import { API_KEY } from '../../launcher/environment.js';
import { SecretVariables } from '../../workspace/secret-variables.js';
import { AGENTS } from '../registry.js';
import type { Runner } from './runner.js';

/** What an agent sets for the programs that it starts. A child that kept these would pass for its parent. */
const IDENTITY = [
  /^(AI_AGENT|GIT_HANDOFF_(AGENT|SESSION|RELAY|STAGE|NOTES|MAX_ROUNDS|ACCESS|TASK|SLOT))$/,
  ...AGENTS.map(({ environment }) => environment.variables),
];

/** The keys that an agent itself would spend. A project's tests may need one, and that is no consent to bill it for the agent. */
const MODEL_PROVIDER =
  /^(ANTHROPIC|OPENAI|AZURE_OPENAI|CODEX|GEMINI|GOOGLE|CURSOR|COPILOT|OPENCODE|OPENROUTER|AWS_BEARER)_/i;

/** `passed` names the variables that `handoff.passEnv` lets through. */
export function environmentFor(runner: Runner, parent: Environment, passed: string[] = []): Environment {
  const { name, allowApiKey, passEnv } = runner;
  const mayHaveKey = (key: string): boolean =>
    allowApiKey || passEnv.includes(key) || (passed.includes(key) && !MODEL_PROVIDER.test(key));
  const isWithheld = (key: string): boolean =>
    IDENTITY.some((names) => names.test(key)) || (API_KEY.test(key) && !mayHaveKey(key));
  const kept = Object.entries(withoutLocation(parent)).filter(([key]) => !isWithheld(key));
  return { ...Object.fromEntries(kept), ...new SecretVariables(parent).forChild(), GIT_HANDOFF_AGENT: name };
}
