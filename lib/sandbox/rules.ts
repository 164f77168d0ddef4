// Decides what a confined program may do with each path. The result is one list for every kind of sandbox.
import { dirname } from 'node:path';
import { isWithin } from '../launcher/paths.js';

/** `scratch` is empty and writable, and what is written there is thrown away. A `link` leads to the rule's `source`. */
export type Access = 'hidden' | 'scratch' | 'read' | 'write' | 'link';

/** The rule of the deepest path decides. A path that no rule covers can be read, and not changed. */
export interface Rule {
  path: string;
  access: Access;
  /** What the program finds at `path`, if that is not the path's own content. */
  source?: string;
}

export interface Placed {
  path: string;
  source: string;
}

/** All paths are absolute, exist, and pass through no link. */
export interface Places {
  /** The installed programs and their libraries. */
  toolchains: string[];
  /** Home folders, and the folders of temporary files and sockets. */
  personal: string[];
  /** Sockets on which a program of this machine listens. */
  sockets: string[];
  credentials: string[];
  /** The repository's other checkouts, and its remotes on this disk. */
  neighbours: string[];
  /** Folders that stay as they are, even inside one that the user has made writable. */
  guarded: string[];
  commonDir: string;
  /** The signing key and the private state, which no setting shows. */
  secrets: string[];
  /** What the settings add. */
  user: { readable: string[]; writable: string[] };
  /** What this very sandbox is given. */
  own: { readable: string[]; writable: string[]; placed: Placed[] };
  /** The links on the way to any of those paths, and those from the home folder to caches and settings. They need not exist. */
  links: Placed[];
}

/** The rules come outermost first, and none repeats what the rule around it says. */
export function rulesFor(places: Places): Rule[] {
  const { user, own, commonDir } = places;
  const named = [...user.readable, ...user.writable];
  const isAllowed = (path: string): boolean => named.some((folder) => isWithin(path, folder));
  const inGitFolder = (path: string): boolean => isWithin(path, commonDir);
  // Of two rules for one path, the later counts.
  const layers: [Access, string[]][] = [
    ['read', places.toolchains],
    ['scratch', places.personal],
    ['hidden', [...places.sockets, ...places.neighbours].filter((path) => !isAllowed(path))],
    ['hidden', [...places.credentials, commonDir]],
    ['read', [...user.readable, ...user.writable.filter(inGitFolder)]],
    ['write', user.writable.filter((path) => !inGitFolder(path))],
    ['write', own.writable],
    ['read', own.readable.filter((path) => !own.writable.includes(path))],
    ['hidden', places.secrets],
  ];
  const rules = new Map<string, Rule>();
  for (const [access, paths] of layers) for (const path of paths) rules.set(path, { path, access });
  for (const { path, source } of own.placed) rules.set(path, { path, access: 'read', source });
  for (const path of [...places.neighbours, ...places.guarded]) {
    const rule = ruleAt(rules.values(), path);
    if (rule.access === 'write' && !own.writable.includes(rule.path)) rules.set(path, { path, access: 'read' });
  }
  return withLinks(withPins(withoutRepeats(outermostFirst([...rules.values()]))), places.links);
}

export function ruleAt(rules: Iterable<Rule>, path: string): Rule {
  let found: Rule = { path: '', access: 'read' };
  for (const rule of rules) if (rule.path.length > found.path.length && isWithin(path, rule.path)) found = rule;
  return found;
}

export function isShown({ access }: Rule): boolean {
  return access === 'read' || access === 'write';
}

export function pathsWith(rules: Rule[], ...accesses: Access[]): string[] {
  return rules.filter(({ access }) => accesses.includes(access)).map(({ path }) => path);
}

function outermostFirst(rules: Rule[]): Rule[] {
  return rules.toSorted((one, other) => (one.path < other.path ? -1 : 1));
}

function withoutRepeats(rules: Rule[]): Rule[] {
  const kept: Rule[] = [];
  for (const rule of rules) {
    const around = ruleAt(kept, rule.path);
    const isRepeat = rule.access === 'hidden' ? !isShown(around) : rule.access === around.access;
    // A scratch folder needs its own rule to exist at all.
    if (!isRepeat || rule.source || rule.access === 'scratch') kept.push(rule);
  }
  return kept;
}

/** A protected path could be moved away with a writable folder above it. A folder that has a rule cannot be renamed. */
function withPins(rules: Rule[]): Rule[] {
  const pins = new Set<string>();
  for (const { path } of rules) {
    const around = ruleAt(rules, dirname(path));
    if (around.access !== 'write') continue;
    for (let folder = dirname(path); folder !== around.path; folder = dirname(folder)) pins.add(folder);
  }
  return outermostFirst([...rules, ...[...pins].map((path): Rule => ({ path, access: 'write' }))]);
}

/** A link is made only where the real folder is out of sight, and where it would be in no other rule's way. */
function withLinks(rules: Rule[], links: Placed[]): Rule[] {
  const all = [...rules];
  for (const { path, source } of links) {
    const isFree = ['hidden', 'scratch'].includes(ruleAt(all, path).access);
    if (isFree && !all.some((rule) => isWithin(rule.path, path))) all.push({ path, access: 'link', source });
  }
  return outermostFirst(all);
}
