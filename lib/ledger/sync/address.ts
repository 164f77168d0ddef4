// The home is named by a remote, and that name can come to mean another repository, as when forking renames 'origin'.
// Such a repository looks rewound, but putting the store back there would leave two places that grant claims.
import { type HandoffError, unavailable } from '../../errors.js';
import { ignoring, readFileIfPresent, savePrivateFile } from '../../files.js';
import type { Remote, Repository } from '../../git/repository.js';
import { listRemoteRefs } from '../../git/transport.js';
import { shellLine } from '../../model/command-line.js';
import { privatePath } from '../context.js';
import type { Home } from './home.js';

/** Holds the remote's name, its URL and its push URL, a line each, from when the store was last found there. */
export const ADDRESS_FILE = 'home-address';

/** Remotes that the user has just named as the home, whatever they meant before. */
const confirmed = new WeakSet<Remote>();

export function confirmAddress({ remotes }: Repository, { remote }: Home): void {
  const found = remotes.get(remote);
  if (found) confirmed.add(found);
}

export function recordAddress(repository: Repository, home: Home): void {
  const address = addressOf(repository, home.remote);
  if (!address || address === recorded(repository)) return;
  ignoring([], () => savePrivateFile(privatePath(repository, ADDRESS_FILE), address, { durable: false }));
}

/** The URL at which the store was last found, if the remote's URL or its push URL has changed since. */
export function formerUrl(repository: Repository, { remote }: Home): string | undefined {
  const was = recorded(repository);
  const [name, url] = was?.split('\n') ?? [];
  return name === remote && was !== addressOf(repository, remote) ? url : undefined;
}

/** The refusal, if the config alone shows that the home now goes by another name. */
export function renamedHome(repository: Repository, home: Home): HandoffError | undefined {
  if (isConfirmed(repository, home)) return undefined;
  // `git remote rename` takes our fetch refspecs along.
  const fetchesStore = (remote?: Remote): boolean =>
    remote?.refspecs.some((refspec) => refspec.endsWith(`:${home.fetchedRef('*')}`)) === true;
  const lostRefspecs = !fetchesStore(repository.remotes.get(home.remote));
  const url = formerUrl(repository, home);
  const [name] =
    [...repository.remotes].find(
      ([name, remote]) =>
        name !== home.remote &&
        ((lostRefspecs && fetchesStore(remote)) || (url !== undefined && withoutLogin(remote.url ?? '') === url)),
    ) ?? [];
  if (name === undefined) return undefined;
  return changedHome(
    home,
    `the store's home, which was '${home.remote}', is now the remote '${name}'`,
    `run: git handoff init --remote ${shellLine([name])}`,
  );
}

/** The refusal for a remote that lacks the store's history, if that may be because it has a new address. */
export function readdressedHome(repository: Repository, home: Home): HandoffError | undefined {
  const url = formerUrl(repository, home);
  if (url === undefined || isConfirmed(repository, home)) return undefined;
  return changedHome(
    home,
    `'${home.remote}' has a new URL or push URL, and the repository there lacks the store as it was at '${url}'`,
    `run: git remote add upstream ${shellLine([url])}\nthen: git handoff init --remote upstream`,
  );
}

/** Asks the remote only after its address has changed. A new URL that has the store is the same home. */
export async function assertSameHome(repository: Repository, home: Home): Promise<void> {
  const renamed = renamedHome(repository, home);
  if (renamed) throw renamed;
  const readdressed = readdressedHome(repository, home);
  if (!readdressed) return;
  const { pushUrl } = repository.remotes.get(home.remote) ?? {};
  const ledger = home.remoteRef('ledger');
  for (const source of [home.remote, ...(pushUrl ? [pushUrl] : [])]) {
    const refs = await listRemoteRefs(repository.git, source, [ledger], home.timeoutMs);
    // A push URL may well be closed to reading. If it is out of reach, the push says so.
    if (typeof refs === 'string' && source === home.remote) throw home.unreachable(refs);
    if (typeof refs !== 'string' && !refs.has(ledger)) throw readdressed;
  }
}

function changedHome({ remote }: Home, message: string, wayBack: string): HandoffError {
  return unavailable('remote-changed', message, {
    data: { remote },
    hint: `to stay on the team's board, ${wayBack}\nonly if the whole team is moving, run in every clone: git handoff init --remote ${shellLine([remote])}`,
  });
}

function isConfirmed({ remotes }: Repository, { remote }: Home): boolean {
  const found = remotes.get(remote);
  return found !== undefined && confirmed.has(found);
}

function recorded(repository: Repository): string | undefined {
  return readFileIfPresent(privatePath(repository, ADDRESS_FILE))?.toString();
}

function addressOf({ remotes }: Repository, name: string): string | undefined {
  const { url, pushUrl = url } = remotes.get(name) ?? {};
  return url && pushUrl && [name, withoutLogin(url), withoutLogin(pushUrl)].join('\n');
}

/** A token in a URL must not be saved, and a new one is no new address. */
function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/, '$1');
}
