// The agents that `run` and `plan` use where none is named.
import { refused } from '../../errors.js';
import { type Repository, repeatedSetting } from '../../git/repository.js';
import type { Context } from '../../ledger/context.js';
import { isSandboxOn } from '../../sandbox/settings.js';
import { AGENT_NAMES } from '../registry.js';
import { findRunner } from './choose.js';
import { checkReadiness, type Readiness } from './readiness.js';

export interface FoundAgent extends Readiness {
  name: string;
}

/** The runners that git config defines, or without any, the known agents that are installed. Each says whether it can start. */
export function findAgents(context: Context): FoundAgent[] {
  const { repository } = context;
  const defined = definedRunners(repository);
  const cwd = repository.root ?? repository.commonDir;
  return (defined.length > 0 ? defined : AGENT_NAMES).flatMap((name) => {
    const runner = findRunner(repository, name);
    const readiness = runner && checkReadiness(runner, cwd, repository.git.env, { isConfined: isSandboxOn(context) });
    return readiness && (readiness.installed || defined.length > 0) ? { name, ...readiness } : [];
  });
}

/** As `NAME` or `NAME:SLOTS`, the preferred one first: those of `handoff.agent`, or else all that were found and can start. */
export function defaultAgents(context: Context): string[] {
  const chosen = repeatedSetting(context.repository, 'handoff.agent');
  if (chosen.length > 0) return chosen;
  const found = findAgents(context);
  const usable = found.filter(({ obstacle }) => !obstacle).map(({ name }) => name);
  if (usable.length > 0) return usable;
  throw (
    found[0]?.obstacle ??
    refused('agent-not-installed', 'no coding agent was found', {
      hint: `install one of ${AGENT_NAMES.join(', ')}, and log in\nor name a program of your own: git config handoff.runner.NAME.command PROGRAM`,
    })
  );
}

function definedRunners({ configEntries }: Repository): string[] {
  return [
    ...new Set(configEntries.flatMap(([key]) => /^handoff\.runner\.(.+)\.(?:type|command)$/.exec(key)?.[1] ?? [])),
  ];
}
