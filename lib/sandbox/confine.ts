// Opens a sandbox around one worktree: its folders, its git folder and its proxy. The launcher then starts programs in it.
import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ignoring, removeTree } from '../files.js';
import type { Environment } from '../git/git.js';
import { type Repository, requireWorktree } from '../git/repository.js';
import { passedVariables, standInsFolder } from '../launcher/environment.js';
import type { Confinement } from '../launcher/launch.js';
import { followLinks } from '../launcher/paths.js';
import { type RunRequest, type RunResult, runCommand } from '../launcher/run-command.js';
import type { Context } from '../ledger/context.js';
import { findIncluded } from '../project/include.js';
import { adviceFor } from './advice.js';
import { findBackend } from './availability.js';
import type { Backend } from './backend.js';
import { cachesFolder, copySettings, linkCaches, skipRehashing } from './furnish.js';
import { openPrivateGit, type PrivateGit } from './git/private-git.js';
import { gitConfigFor, readGitSettings } from './git-settings.js';
import type { Network } from './network.js';
import { findPlaces, type Given, homesOf } from './places.js';
import { packagesFolder, withPackages } from './python-packages.js';
import { type Placed, rulesFor } from './rules.js';
import { isSandboxOn } from './settings.js';
import { confinedVariables, toolVariables } from './variables.js';

export interface ConfineRequest {
  worktree: Repository;
  /** To the worktree's files. */
  access: 'write' | 'read';
  /** The policy's hosts. With none, the network is open. */
  network: string[];
  /** More hosts for a network that is not open, such as an agent's provider. */
  hosts?: string[];
  /** More paths. Like `writable` and `env`, it is read anew for each command, and a path that is not there is left out. */
  readable?: string[];
  writable?: string[];
  /** Links to make in its empty home folder. */
  links?: Placed[];
  /** Set last, and never taken for secrets. */
  env?: Environment;
  /** Secret-looking variables that stay, such as an agent's login. */
  keepsVariables?: RegExp[];
  /** Whether what is committed inside becomes the worktree's own history afterwards. */
  keepsCommits?: boolean;
  /** Whether what pip installs outside a virtualenv lasts for later commands there. By default, as `keepsCommits`. */
  installs?: boolean;
}

/** What a check, a set-up or a hook asks of its sandbox. */
export type SandboxTerms = Pick<ConfineRequest, 'network' | 'readable' | 'writable' | 'installs'>;

/** Undefined where commands run unconfined: the sandbox is off, or `run` neither starts them nor made the work. */
export function termsFor(
  context: Context,
  policy: { network?: string[] } | null,
  isRunsWork = false,
): SandboxTerms | undefined {
  return (context.isRun || isRunsWork) && isSandboxOn(context) ? { network: policy?.network ?? [] } : undefined;
}

/** Runs a command to its end in `worktree`, in a sandbox of its own if there are terms. */
export function runUnder(
  context: Context,
  worktree: Repository,
  terms: SandboxTerms | undefined,
  request: RunRequest,
): Promise<RunResult> {
  if (!terms) return runCommand(request);
  return confined(context, { ...terms, worktree, access: 'write' }, (confinement) =>
    runCommand({ ...request, confinement }),
  );
}

/** Both are undefined where the sandbox is off. */
export interface Place {
  /** The sandbox's TMPDIR. It has the same path outside, and is removed afterwards. */
  temporary?: string;
  privateGit?: PrivateGit;
}

/** `work` gets no confinement where the sandbox is off. Throws `no-sandbox` where it is on and cannot start. */
export async function confined<Result>(
  context: Context,
  request: ConfineRequest,
  work: (confinement: Confinement | undefined, place: Place) => Promise<Result>,
): Promise<Result> {
  if (!isSandboxOn(context)) return work(undefined, {});
  const backend = await findBackend(context, request.network.length > 0);
  const folder = mkdtempSync(join(followLinks(context.repository.git.env.TMPDIR || tmpdir()), 'handoff-'));
  let network: Network | undefined;
  let privateGit: PrivateGit | undefined;
  try {
    network = await openNetwork(context, request, backend, folder);
    const confine = await prepare(context, request, { backend, folder, network });
    privateGit = await openPrivateGit(request.worktree, {
      canMount: backend.canMount,
      keepsCommits: request.keepsCommits,
    });
    return await work(confine(privateGit), { temporary: join(folder, 'tmp'), privateGit });
  } finally {
    network?.close();
    // A folder that cannot be removed is no reason to lose the result.
    ignoring([], () => removeTree(folder));
    await privateGit?.close();
  }
}

async function openNetwork(
  { repository }: Context,
  { network, hosts = [] }: ConfineRequest,
  { proxyAt }: Backend,
  folder: string,
): Promise<Network | undefined> {
  const allowed = network.length > 0 ? [...network, ...hosts] : [];
  if (allowed.length === 0 && proxyAt !== 'port') return undefined;
  if (!proxyAt) return { hosts: allowed, address: '', refused: new Set(), close: (): void => {} };
  const { startProxy } = await import('./proxy.js');
  return startProxy(allowed, repository.git.env, proxyAt === 'socket' ? join(folder, 'proxy') : undefined);
}

async function prepare(
  context: Context,
  request: ConfineRequest,
  { backend, folder, network }: { backend: Backend; folder: string; network: Network | undefined },
): Promise<(privateGit: PrivateGit) => Confinement> {
  const { repository } = context;
  const { worktree, access, keepsVariables = [], installs = request.keepsCommits ?? false } = request;
  const root = followLinks(requireWorktree(worktree));
  const homes = homesOf(context);
  const temporary = join(folder, 'tmp');
  const copies = join(folder, 'settings');
  const caches = cachesFolder(repository);
  for (const each of [temporary, copies]) mkdirSync(each);
  const gitSettings = await readGitSettings(worktree);
  const settings = copySettings(copies, homes, repository.git.env, gitConfigFor(gitSettings));
  const links = [...settings.links, ...linkCaches(caches, homes), ...(request.links ?? [])];
  const alsoShown = [...settings.certificates, ...(await findIncluded(worktree, root)).linkTargets()];
  const packages = backend.proxyAt && packagesFolder(worktree, homes[0] ?? root, installs);
  const rehashing = backend.canMount ? skipRehashing(folder, repository.git.env) : [];
  const passed = passedVariables(repository);
  const isKept = (name: string): boolean => passed.includes(name) || keepsVariables.some((names) => names.test(name));

  return (privateGit) => {
    const given = (): Given => ({
      root,
      readable: [
        root,
        folder,
        network?.address ?? [],
        standInsFolder(repository),
        packages ?? [],
        privateGit.readable,
        privateGit.readOnly,
        request.readable ?? [],
      ].flat(),
      writable: [
        access === 'write' ? root : [],
        temporary,
        copies,
        caches,
        (installs && packages) || [],
        privateGit.writable,
        request.writable ?? [],
      ].flat(),
      placed: [...privateGit.placed, ...rehashing],
      alsoShown,
      links,
    });
    return {
      swallowsSignals: backend.swallowsSignals,
      wrap(command) {
        const rules = rulesFor(findPlaces(context, given(), gitSettings));
        const tools = backend.proxyAt
          ? toolVariables(command.env, temporary, caches, process.getuid?.() === 0)
          : { TMPDIR: temporary };
        const env = {
          ...withPackages({ ...confinedVariables(command.env, isKept), ...tools }, packages),
          ...request.env,
        };
        return backend.wrap({ ...command, env }, { root, rules, home: homes[0] ?? root, folder, network });
      },
      explain(output) {
        // What the user's own wrapper denies is not known here.
        if (!backend.proxyAt) return [];
        const places = findPlaces(context, given(), gitSettings);
        const refusedHosts = network?.hosts.length ? [...network.refused] : undefined;
        return adviceFor(output, { rules: rulesFor(places), places, refusedHosts, exists: existsSync });
      },
    };
  };
}
