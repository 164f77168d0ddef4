// The scripts of package.json, as npm and its kin run them.
import { posix } from 'node:path';
import { parseData, valueAt } from '../manifests.js';
import { type Follow, foldersUp, globPattern, type Place, pathIn, record, takeOption, type Walk } from './walk.js';

const FOLDER_OPTION = /^(--prefix|--cwd|--dir|-C)$/;
const SOME_PACKAGES = /^(--workspace|-w|--filter|-F|--scope)$/;
const ALL_PACKAGES = /^(--workspaces|-ws|-r|--recursive|workspaces?)$/;
const BEFORE_SCRIPT = /^(run|run-script|workspaces?|foreach|recursive)$/;
const ALIASES: Record<string, string[]> = {
  t: ['test'],
  tst: ['test'],
  it: ['install', 'test'],
  cit: ['install', 'test'],
  ci: ['install'],
  i: ['install'],
};

/** Settings that change how every script is run, by the file that holds them. */
const SETTINGS: Record<string, RegExp> = {
  '.npmrc':
    /^\W*(script.shell|ignore.scripts|node.options|if.present|workspaces?|shell.emulator|enable.pre.post.scripts)\b.*/gim,
  '.yarnrc': /^\W*(script-shell|ignore-scripts|yarn-path)\b.*/gm,
  'pnpm-workspace.yaml': /^\W*(scriptShell|ignoreScripts|nodeOptions|shellEmulator|enablePrePostScripts)\b.*/gm,
};

/** `npm`, `pnpm`, `yarn` and `bun`. */
export const followPackageManager: Follow = async (walk, args, place) => {
  const folders = takeOption(args, FOLDER_OPTION);
  const packages = takeOption(folders.rest, SOME_PACKAGES);
  const here = { ...place, folder: pathIn(place, folders.values.at(-1) ?? '.') };
  const words = packages.rest.filter((word) => !word.startsWith('-'));
  // `yarn workspace NAME SCRIPT` names a package first.
  const [name = '', ...rest] = words
    .slice(words[0] === 'workspace' ? 2 : 0)
    .filter((word) => !BEFORE_SCRIPT.test(word));
  const isEverywhere = packages.values.length > 0 || packages.rest.some((word) => ALL_PACKAGES.test(word));
  const names = Object.hasOwn(ALIASES, name) ? (ALIASES[name] ?? []) : [name];
  const isScript = await runScripts(walk, names, here, isEverywhere);
  // Anything else is a program or a file, as in `pnpm exec node check.js`.
  if (!isScript && names[0] !== 'install') {
    await walk.shell(['exec', name, ...rest].join(' '), here);
    await walk.file(name, here);
  }
};

/** Programs whose arguments are names of scripts, or globs of them. */
export const followScriptNames: Follow = async (walk, args, place) => {
  const names = args.map((arg) => arg.replace(/^(?:p?npm|yarn):/, '').split(' ')[0] ?? '');
  await runScripts(walk, names, place, false);
};

/** `concurrently`, whose arguments are command lines. */
export const followLines: Follow = async (walk, args, place) => {
  for (const arg of args) await walk.shell(arg.replace(/^(p?npm|yarn):/, '$1 run '), place);
};

/** Programs that run the named scripts in every package of a workspace. */
export const followWorkspaceRunner: Follow = async (walk, args, place) => {
  const names = args.flatMap((arg) => arg.split(/[=,]/));
  await runScripts(walk, names, place, true);
};

/** True if there was such a script. */
async function runScripts(walk: Walk, globs: string[], place: Place, isEverywhere: boolean): Promise<boolean> {
  const starts = [place.folder, ...(isEverywhere ? new Set(walk.changed.map((path) => posix.dirname(path))) : [])];
  const packages = new Set(await Promise.all(starts.map((folder) => packageAround(walk, folder))));
  let isFound = false;
  for (const folder of packages) {
    if (folder !== undefined && (await runInPackage(walk, globs, { folder }))) isFound = true;
  }
  return isFound;
}

async function packageAround({ files }: Walk, folder: string): Promise<string | undefined> {
  for (const each of foldersUp(folder)) if (await files.resolve(posix.join(each, 'package.json'))) return each;
  return undefined;
}

async function runInPackage(walk: Walk, globs: string[], place: Place): Promise<boolean> {
  const path = pathIn(place, 'package.json');
  const manifest = parseData(await walk.files.text(path), 'json');
  const scripts = Object.keys(Object(manifest.scripts));
  const names = globs.flatMap((glob) =>
    glob === 'install' ? ['install', 'prepare'] : scripts.filter((name) => globPattern(glob).test(name)),
  );
  for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
    const line = String(valueAt(manifest, 'scripts', name) ?? '');
    // A script may take words from the `config` object.
    const text = line.replace(/\$\{?npm_package_config_(\w+)\}?/g, (_, key) =>
      String(valueAt(manifest, 'config', key)),
    );
    if (record(walk, { path, piece: `the script '${name}'`, text })) await walk.shell(text, place);
  }
  if (names.length === 0) return false;
  for (const folder of foldersUp(place.folder)) {
    for (const [name, pattern] of Object.entries(SETTINGS)) {
      const file = posix.join(folder, name);
      const lines = (await walk.files.text(file))?.match(pattern)?.filter((line) => !/^\s*[#;]/.test(line)) ?? [];
      record(walk, { path: file, piece: 'how scripts are run', text: lines.join('\n') });
    }
  }
  return true;
}
