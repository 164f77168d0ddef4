import { invalid, unavailable } from '../errors.js';
import { listRemotes } from '../git/config.js';
import type { Repository } from '../git/repository.js';
import { listRemoteRefs } from '../git/transport.js';
import { BRANCH_PREFIX, Home } from '../ledger/sync/home.js';

export interface Sighting {
  home: Home;
  hasLedger: boolean;
}

/** Looks for a ledger at one remote: under the configured prefix, or else where a branch-only host keeps it. */
export async function lookAt(repository: Repository, remote: string): Promise<Sighting> {
  const remotes = await listRemotes(repository.git);
  if (!remotes.includes(remote)) {
    throw invalid('unknown-remote', `this repository has no remote named '${remote}'`, {
      hint: remotes.length > 0 ? `its remotes are: ${remotes.join(', ')}` : "add one with 'git remote add origin URL'",
    });
  }
  const usual = new Home(repository, remote);
  const homes = repository.config.has('handoff.refprefix')
    ? [usual]
    : [usual, new Home(repository, remote, BRANCH_PREFIX)];
  const refs = await listRemoteRefs(
    repository.git,
    remote,
    homes.map((home) => home.remoteRef('ledger')),
    usual.timeoutMs,
  );
  if (typeof refs === 'string') {
    throw unavailable('remote-unreachable', `cannot tell whether '${remote}' already has a store: ${refs}`, {
      data: { remote },
      hint: "try again later, or run 'git handoff init --local' for a store in this clone alone",
    });
  }
  const found = homes.find((home) => refs.has(home.remoteRef('ledger')));
  return { home: found ?? usual, hasLedger: found !== undefined };
}

/** Finds the one remote that has a ledger. If none is found and a remote could not be reached, this throws. */
export async function findLedger(repository: Repository): Promise<Sighting | undefined> {
  const looks = await Promise.allSettled(
    (await listRemotes(repository.git)).map((remote) => lookAt(repository, remote)),
  );
  const found = looks
    .filter((look) => look.status === 'fulfilled')
    .map(({ value }) => value)
    .filter(({ hasLedger }) => hasLedger);
  if (found.length > 1) {
    const names = found.map(({ home }) => home.remote);
    throw invalid('ambiguous-remote', `several remotes have a store: ${names.join(', ')}`, {
      hint: "name the home with 'git handoff init --remote NAME'",
    });
  }
  const failure = looks.find((look) => look.status === 'rejected');
  if (found.length === 0 && failure) throw failure.reason;
  return found[0];
}
