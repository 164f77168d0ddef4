import { invalid } from '../../errors.js';
import type { Repository } from '../../git/repository.js';
import { homeOf } from '../../ledger/sync/home.js';

/** GitHub advises no more than this to one repository. */
const AT_GITHUB = 6;
const GITHUB_URL = /^(\w+:\/\/)?([^/@]*@)?(ssh\.)?github\.com[:/]/i;

/** How many pushes a minute a run may make. Undefined for no limit. */
export function pushLimitOf(repository: Repository): number | undefined {
  const { config, remotes } = repository;
  const home = homeOf(repository);
  const given = config.get('handoff.pushesperminute');
  if (given !== undefined && !/^\d+$/.test(given))
    throw invalid('invalid-config', `handoff.pushesPerMinute is '${given}', which is not a whole number`);
  if (!home) return undefined;
  if (given !== undefined) return Number(given) || undefined;
  return GITHUB_URL.test(remotes.get(home.remote)?.url ?? '') ? AT_GITHUB : undefined;
}
