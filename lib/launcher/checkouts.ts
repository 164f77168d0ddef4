// Tells the checkout that a program works in from the repository's other checkouts, such as the person's own.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { ignoring } from '../files.js';
import type { Repository } from '../git/repository.js';
import { followLinks, isWithin } from './paths.js';

export class Checkouts {
  readonly repository: Repository;
  /** The root of the checkout that the program works in. */
  readonly own: string;
  /** The same, unless the person works there too. */
  readonly exclusive: string | undefined;
  /** The innermost comes first. */
  readonly others: string[];

  constructor(repository: Repository, cwd: string) {
    const { commonDir, root, git } = repository;
    const main = basename(commonDir) === '.git' ? dirname(commonDir) : null;
    const home = followLinks(git.env.HOME || homedir());
    this.repository = repository;
    this.own = checkoutAround(followLinks(resolve(cwd)));
    this.exclusive = [root, main].includes(this.own) || isWithin(home, this.own) ? undefined : this.own;
    this.others = [root, main, ...linkedWorktrees(commonDir)]
      .filter((path) => path !== null)
      // A repository of the home folder holds every tool that the person has installed, so it does not count.
      .filter((path) => path !== this.own && !isWithin(home, path))
      .sort((first, second) => second.length - first.length);
  }

  /** The root of the other checkout among whose working files an absolute path lies, as written or through a link. */
  otherAround(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const around = (place: string): string | undefined => {
      const other = this.others.find((root) => isWithin(place, root));
      if (other === undefined || isWithin(place, this.repository.commonDir)) return undefined;
      return isWithin(place, this.own) && isWithin(this.own, other) ? undefined : other;
    };
    return around(resolve(path)) ?? around(followLinks(resolve(path)));
  }

  /** Whether a text such as `--require /a/b.js` or `file:///a/b` holds a path into another checkout. */
  areNamedIn(text: string): boolean {
    const words = text.split(/[\s"'=,;]+|:\/\//);
    // A root with a space in it is cut apart above, so each root is also looked for whole.
    const fromRoots = this.others.filter((root) => /[\s"'=,;]/.test(root)).flatMap((root) => pathsFrom(root, text));
    const afterOption = words.map((word) => word.replace(/^-\w+:?/, ''));
    return [text, ...afterOption, ...fromRoots].some((path) => this.otherAround(path) !== undefined);
  }
}

function pathsFrom(root: string, text: string): string[] {
  const [, ...rests] = text.split(root);
  return rests.map((rest) => root + rest.split(/[\s"']/)[0]);
}

function checkoutAround(cwd: string): string {
  for (let folder = cwd; dirname(folder) !== folder; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return cwd;
}

/** Read from git's records, which costs no process. */
function linkedWorktrees(commonDir: string): string[] {
  const records = join(commonDir, 'worktrees');
  return (ignoring([], () => readdirSync(records)) ?? []).flatMap((name) => {
    const link = ignoring([], () => readFileSync(join(records, name, 'gitdir'), 'utf8').trim());
    return link ? followLinks(dirname(resolve(records, name, link))) : [];
  });
}
