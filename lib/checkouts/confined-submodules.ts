// Checks out the submodules of a confined worktree. That happens outside the sandbox, with the user's logins, and anyone
// may have written .gitmodules. So an address gets those logins only if the user's config or the target has it too. Any
// other is fetched as a stranger would fetch it, or not at all.
import { existsSync, lstatSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { ifPresent, ignoring } from '../files.js';
import { complaintOf, type Git, splitNul } from '../git/git.js';
import { openNestedRepository, submoduleGitDir } from '../git/nested.js';
import { realPath } from '../git/paths.js';
import type { Repository } from '../git/repository.js';
import { withScratchFolder } from '../git/scratch.js';
import { setAside } from '../sandbox/git/nested.js';
import { oneLine } from '../views/text.js';

export interface SubmoduleTerms {
  /** The commits whose .gitmodules a person has accepted. */
  trusted: string[];
  /** False where the policy limits the network, since an address can carry data out. */
  reachesStrangers: boolean;
  /** Also replace what was changed or put there. */
  force: boolean;
  /** The settings against which a relative address is resolved. */
  anchors: string[];
}

interface Entry {
  name: string;
  value: string;
}

const PUBLIC_URL = /^https:\/\/[^@\s]+$/;
const STRANGERS_VARIABLES = /^(PATH|SYSTEMROOT|TMPDIR|GIT_EXEC_PATH|(HTTPS|ALL|NO)_PROXY|SSL_CERT_\w+|GIT_SSL_CA\w+)$/i;

/** Returns a complaint if one cannot be had. */
export async function updateConfinedSubmodules(
  repository: Repository,
  terms: SubmoduleTerms,
): Promise<string | undefined> {
  const { git } = repository;
  if (!ifPresent(() => lstatSync(join(git.cwd, '.gitmodules')))?.isFile()) return undefined;
  const [paths, urls, registered, accepted, links] = await Promise.all([
    entriesOf(git, 'path', '--file=.gitmodules'),
    entriesOf(git, 'url', '--file=.gitmodules'),
    entriesOf(git, 'url'),
    Promise.all(terms.trusted.map((commit) => entriesOf(git, 'url', `--blob=${commit}:.gitmodules`))),
    gitlinksOf(git),
  ]);
  const isTrusted = (url: Entry): boolean =>
    registered.some(({ name }) => name === url.name) ||
    accepted.flat().some(({ name, value }) => name === url.name && value === url.value);
  const complaints: (string | undefined)[] = [];
  for (const path of links.filter((each) => isOursToFill(repository, each, terms.force))) {
    // A path may be named twice, and git might take either.
    const own = urls.filter(({ name }) => paths.some((each) => each.name === name && each.value === path));
    const updated = own.every(isTrusted)
      ? updateTrusted(git, path, terms)
      : updateAsStranger(repository, path, own, terms);
    complaints.push((await updated) ?? (await updateInner(repository, path, terms)));
  }
  return complaints.find((complaint) => complaint !== undefined);
}

async function entriesOf(git: Git, key: 'path' | 'url', source?: string): Promise<Entry[]> {
  const from = source ? [source, '--no-includes'] : [];
  const { stdout } = await git.run(['config', '-z', ...from, '--get-regexp', `^submodule\\..*\\.${key}$`]);
  return splitNul(stdout).map((row) => {
    const [, name = '', value = ''] = /^submodule\.([^\n]*)\.\w+\n(.*)$/s.exec(row.toString()) ?? [];
    return { name, value };
  });
}

async function gitlinksOf(git: Git): Promise<string[]> {
  const listing = await git.text(['ls-files', '-z', '--stage']);
  return [...listing.matchAll(/(?:^|\0)160000 \w+ 0\t([^\0]+)/g)].map(([, path]) => path as string);
}

/** Git would follow a link, and in a repository that the sandbox made it would fetch from wherever that one says. */
function isOursToFill({ git, confinedBy = '' }: Repository, path: string, force: boolean): boolean {
  const steps = path.split('/').map((_, index, all) => join(git.cwd, ...all.slice(0, index + 1)));
  if (steps.some((step) => ifPresent(() => lstatSync(step))?.isDirectory() === false)) return false;
  const root = join(git.cwd, path);
  if (!existsSync(join(root, '.git')) || submoduleGitDir(confinedBy, root)) return true;
  if (force && ignoring([], () => realPath(root)) === root) setAside(confinedBy, root);
  return force;
}

async function updateTrusted(git: Git, path: string, { anchors, force }: SubmoduleTerms): Promise<string | undefined> {
  if (anchors.length > 0)
    await git.run([...anchors, '--literal-pathspecs', 'submodule', '--quiet', 'init', '--', path]);
  return update(git, path, ['--init', ...(force ? ['--force'] : [])]);
}

async function updateAsStranger(
  { git }: Repository,
  path: string,
  urls: Entry[],
  { reachesStrangers, force }: SubmoduleTerms,
): Promise<string | undefined> {
  const [{ name, value }] = urls as [Entry];
  if (!reachesStrangers || urls.length > 1 || !PUBLIC_URL.test(value) || !/^[\w./-]+$/.test(name)) {
    const problem = `the submodule '${oneLine(path, 80)}' has an address that neither the target nor this clone's config has`;
    return `${problem}; a person who trusts it may run 'git config submodule.NAME.url URL'`;
  }
  return withScratchFolder((home) => {
    const dropped = Object.keys(git.env).filter((variable) => !STRANGERS_VARIABLES.test(variable));
    const env = {
      ...Object.fromEntries(dropped.map((variable) => [variable, undefined])),
      HOME: home,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_ALLOW_PROTOCOL: 'https',
      ...variablesOfRemotes(git),
    };
    // Nothing is registered, since the repository's config would then vouch for the address.
    const settings = ['-c', `submodule.${name}.url=${value}`, '-c', `submodule.${name}.active=true`];
    const noLogins = ['-c', 'credential.helper=', '-c', 'core.askPass='];
    return update(git.with([...settings, ...noLogins], env), path, force ? ['--force'] : []);
  });
}

/** Our git's own arguments name these. */
function variablesOfRemotes({ env }: Git): Git['env'] {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('GIT_HANDOFF_RELATIVE_URL_')));
}

async function update(git: Git, path: string, flags: string[]): Promise<string | undefined> {
  const args = ['--literal-pathspecs', 'submodule', '--quiet', 'update', '--checkout', ...flags, '--', path];
  const result = await git.run(args, { network: true });
  return result.status === 0 ? undefined : complaintOf(result);
}

/** A submodule's own .gitmodules is trusted at the commit that a trusted commit names. */
async function updateInner(outer: Repository, path: string, terms: SubmoduleTerms): Promise<string | undefined> {
  const inner = existsSync(join(outer.git.cwd, path, '.gitmodules')) && (await openNestedRepository(outer, path));
  if (!inner || !submoduleGitDir(outer.confinedBy ?? '', inner.git.cwd)) return undefined;
  const trusted: string[] = [];
  for (const commit of terms.trusted) {
    const { status, stdout } = await outer.git.run(['rev-parse', '--verify', '--quiet', `${commit}:${path}`]);
    if (status === 0) trusted.push(stdout.toString().trim());
  }
  return updateConfinedSubmodules(inner, { ...terms, trusted, anchors: [] });
}
