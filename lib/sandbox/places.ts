// Looks at this machine for the paths from which a sandbox's rules are decided.
import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { ignoring } from '../files.js';
import { Checkouts } from '../launcher/checkouts.js';
import { followLinks, isWithin } from '../launcher/paths.js';
import { type Context, privatePath } from '../ledger/context.js';
import { findCredentials, listeningSockets } from './credentials.js';
import { filesNamedIn, type GitSetting } from './git-settings.js';
import type { Placed, Places } from './rules.js';
import { sandboxSettings } from './settings.js';
import { findToolchains, loginsIn } from './toolchains.js';

/** What one sandbox is given. A path need not exist, and may pass through links. */
export interface Given {
  root: string;
  readable: string[];
  writable: string[];
  placed: Placed[];
  /** Files that are shown as toolchains are: unless they are known to be credentials. */
  alsoShown: string[];
  /** From the home folder to caches and settings. */
  links: Placed[];
}

const PERSONAL = ['/home', '/root', '/Users', '/mnt/c/Users', '/tmp', '/var/tmp', '/dev/shm', '/run', '/var/run'];
const MOST_LINKS = 40;

/** `$HOME` comes first. Some programs, such as Java and SSH, go by the system's record of the user instead. */
export function homesOf({ home }: Context): string[] {
  const homes = [home ?? homedir(), ignoring([], () => userInfo().homedir) ?? []].flat();
  return [...new Set(homes.filter((path) => isAbsolute(path) && dirname(path) !== path).map(followLinks))];
}

export function findPlaces(context: Context, asked: Given, gitSettings: GitSetting[]): Places {
  const { repository, keyPath } = context;
  const { commonDir, git, remotes, config } = repository;
  const { env } = git;
  const homes = homesOf(context);
  const [home = ''] = homes;
  const settings = sandboxSettings(context);
  const checkouts = new Checkouts(repository, asked.root).others;
  const writable = existing([...asked.writable, ...settings.writable]);
  // A home folder is hidden even inside a writable one.
  const isChangeable = (path: string): boolean =>
    writable.some(
      (folder) =>
        isWithin(path, folder) &&
        !homes.some((each) => each !== folder && isWithin(path, each) && isWithin(each, folder)),
    );
  // A confined program could have made such a link, to have the next sandbox show what it leads to.
  const isSound = (path: string): boolean => !linksOnWayTo(path).some((link) => isChangeable(link.path));
  const user = { readable: settings.readable.filter(isSound), writable: settings.writable.filter(isSound) };
  const given = {
    ...asked,
    readable: asked.readable.filter(isSound),
    writable: asked.writable.filter(isSound),
  };
  const isInstalled = (path: string): boolean => {
    const real = followLinks(path);
    return isSound(path) && !isChangeable(real) && ![given.root, ...checkouts].some((root) => isWithin(real, root));
  };
  const toolchains = findToolchains(env, homes, isInstalled);
  // A home that the user shows is shown entry by entry, which leaves room for the links to caches and settings.
  const isHome = (path: string): boolean => homes.includes(followLinks(path));
  const inShownHomes = user.readable.filter(isHome).flatMap(entriesOf);
  const shown = [...toolchains.shown, ...given.alsoShown, ...filesNamedIn(gitSettings, home), ...inShownHomes].filter(
    isSound,
  );
  const personal = [...PERSONAL, ...homes, env.TMPDIR ?? tmpdir(), env.XDG_CONFIG_HOME, env.XDG_DATA_HOME];
  const addresses = [...remotes.values()].flatMap(({ url, pushUrl }) => [url ?? [], pushUrl ?? []].flat());
  const onDisk = addresses.map((url) => resolve(dirname(commonDir), url.replace(/^file:\/\//, '')));
  const shownCheckouts = checkouts.filter((path) => given.readable.includes(path));
  const reached = [context.home ?? home, ...shown, ...user.readable, ...user.writable];
  return {
    toolchains: existing(shown),
    personal: existing(personal).filter((path) => dirname(path) !== path),
    sockets: existing(listeningSockets()).filter((path) => !given.writable.some((own) => isWithin(path, own))),
    credentials: existing([
      ...findCredentials(env, homes, gitSettings),
      ...toolchains.logins,
      ...shownCheckouts.flatMap(loginsIn),
    ]).filter(
      // A variable may switch a file off by naming a device.
      (path) => !path.startsWith('/dev/') || path.startsWith('/dev/shm/'),
    ),
    neighbours: existing([...checkouts, ...onDisk]).filter((path) => path !== given.root),
    guarded: existing([...foldersOfCheckouts(given.root), config.get('core.hookspath')?.replace(/^~(?=\/)/, home)]),
    commonDir: followLinks(commonDir),
    secrets: existing([keyPath, privatePath(repository)]),
    user: {
      readable: existing(user.readable.filter((path) => !isHome(path))),
      writable: existing(user.writable),
    },
    own: {
      readable: existing(given.readable),
      writable: existing(given.writable),
      placed: given.placed,
    },
    links: [...given.links, ...[...new Set([...reached, ...given.readable, ...given.writable])].flatMap(linksOnWayTo)],
  };
}

function existing(paths: (string | undefined)[]): string[] {
  const found = [...new Set(paths)].filter((path) => path !== undefined && isAbsolute(path) && existsSync(path));
  return (found as string[]).map(followLinks);
}

function entriesOf(folder: string): string[] {
  return readdirSync(folder).map((name) => join(folder, name));
}

/** Other checkouts may be made there while this sandbox is at work. */
function foldersOfCheckouts(root: string): string[] {
  const parent = dirname(root);
  return basename(parent).startsWith('checks.') ? [dirname(parent)] : [parent];
}

/** A path is shown at its real place, so each link on the way to it must be there too. */
function linksOnWayTo(path: string): Placed[] {
  const links: Placed[] = [];
  const walk = (to: string): void => {
    if (followLinks(to) === to || links.length > MOST_LINKS) return;
    walk(dirname(to));
    const place = join(followLinks(dirname(to)), basename(to));
    if (!lstatSync(place).isSymbolicLink()) return;
    const source = resolve(dirname(place), readlinkSync(place));
    links.push({ path: place, source });
    walk(source);
  };
  if (isAbsolute(path) && existsSync(path)) walk(resolve(path));
  return links;
}
