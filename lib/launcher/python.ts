// An editable install makes Python import a project from one checkout, wherever it is started.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignoring } from '../files.js';
import type { Checkouts } from './checkouts.js';

/** Whether the folder is a virtualenv or a conda environment, which can be left out without losing the system's programs. */
export function isPythonEnvironment(prefix: string): boolean {
  return existsSync(join(prefix, 'pyvenv.cfg')) || existsSync(join(prefix, 'conda-meta'));
}

/** The folders that the Python under `prefix` imports from another checkout, each as its place in the program's own. */
export function editableFolders(prefix: string, checkouts: Checkouts): string[] {
  const sources = sitePackages(prefix).flatMap((site) => namesIn(site).flatMap((name) => sourcesOf(site, name)));
  return sources.flatMap((source) => {
    const other = checkouts.otherAround(source);
    return other === undefined ? [] : join(checkouts.own, relative(other, source));
  });
}

function sitePackages(prefix: string): string[] {
  const versions = namesIn(join(prefix, 'lib')).filter((name) => /^(python|pypy)/.test(name));
  const libraries = [join(prefix, 'Lib'), ...versions.map((name) => join(prefix, 'lib', name))];
  return libraries.flatMap((library) => [join(library, 'site-packages'), join(library, 'dist-packages')]);
}

/** The folders that an entry of site-packages says a package is imported from. */
function sourcesOf(site: string, name: string): string[] {
  if (/\.(pth|egg-link)$/.test(name)) return textOf(join(site, name)).split(/\r?\n/);
  if (!name.endsWith('.dist-info')) return [];
  const origin = textOf(join(site, name, 'direct_url.json'));
  const url = /"editable"\s*:\s*true/.test(origin) ? /"url"\s*:\s*"(file:\/\/\/[^"]+)"/.exec(origin)?.[1] : undefined;
  try {
    return url ? [fileURLToPath(url)] : [];
  } catch {
    // The record is damaged, and names no folder.
    return [];
  }
}

function namesIn(folder: string): string[] {
  return ignoring([], () => readdirSync(folder)) ?? [];
}

function textOf(path: string): string {
  return existsSync(path) ? (ignoring([], () => readFileSync(path, 'utf8')) ?? '') : '';
}
