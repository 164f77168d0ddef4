// Which programs run scripts of the project's, and how to get from their arguments to those scripts.
import { manifestOf } from '../manifests.js';
import { followMake } from './make.js';
import { followLines, followPackageManager, followScriptNames, followWorkspaceRunner } from './package-scripts.js';
import { followTox } from './tox.js';
import { type Follow, pathIn, record, takeOption } from './walk.js';

const CODE_FILE = /\.(?:[cm]?[jt]sx?|py|sh|bash|bats|rb|pl|php|go|java|cmake)$/;
const LOAD_OPTION = /^(-r|--require|--import|--(experimental-)?loader)$/;
const RUNNER_SETTINGS = /^(package\.json|\.mocharc\.\w+|(jest|vitest|vite)\.config\.\w+)$/;
const SET_UP_FILES = /\b(?:setupFiles\w*|global(?:Setup|Teardown)|require)["']? *: *(\[[^\]]*\]|[^,\n]*)/g;

const followShell: Follow = async (walk, args, place) => {
  const inline = args.findIndex((arg) => /^-\w*c$/.test(arg));
  if (inline >= 0) return walk.shell(args[inline + 1] ?? '', place);
  const file = takeOption(args, /^[-+]\w*o$/).rest.find((arg) => !/^[-+]/.test(arg));
  if (file) await walk.file(file, place);
};

/** An interpreter runs its first plain argument, and what it is told to load before that. The rest is data. */
const followInterpreter: Follow = async (walk, args, place) => {
  const loaded = takeOption(args, LOAD_OPTION);
  for (const file of loaded.values) await walk.file(file, place);
  const words = takeOption(loaded.rest, /^-[WXI]$/).rest;
  const first = words.findIndex((word) => !word.startsWith('-') && word !== 'run');
  const options = words.slice(0, first);
  if (first < 0 || options.some((option) => /^(-[cep]|--eval|--print|--check)$/.test(option))) return;
  const [name = '', ...rest] = words.slice(first);
  if (options.includes('--run')) return followScriptNames(walk, [name], place);
  if (options.includes('--test')) return followRunner(walk, [name, ...rest], place);
  if (!options.includes('-m')) return walk.file(name, place);
  // Python prefers a module in the working folder to an installed one, so even one that is absent counts.
  const module = name.replaceAll('.', '/');
  for (const file of [`${module}.py`, `${module}/__main__.py`]) await walk.file(file, place, { ifAbsent: 'record' });
  await walk.shell(['exec', name, ...rest].join(' '), place);
};

/** A test runner runs every file of code that it is given, and obeys the configuration that it is given. */
const followRunner: Follow = async (walk, args, place) => {
  // A manifest's part for tests is compared by itself.
  const settings = takeOption(args, /^(-c|--config|--config-file)$/).values.filter((file) => !manifestOf(file));
  for (const file of [...takeOption(args, LOAD_OPTION).values, ...settings]) await walk.file(file, place);
  const files = args.map((arg) => arg.replace(/^--[\w-]+=|::.*/g, '')).filter((arg) => CODE_FILE.test(arg));
  for (const file of files) await walk.file(file, place);
};

/** A runner of JavaScript also runs the files that its configuration names to set things up. */
const followConfiguredRunner: Follow = async (walk, args, place) => {
  await followRunner(walk, args, place);
  for (const name of (await walk.files.list(place.folder)).filter((each) => RUNNER_SETTINGS.test(each))) {
    const text = (await walk.files.text(pathIn(place, name))) ?? '';
    // In package.json, `require` also names the product's own entry point.
    const settings = manifestOf(name)?.settings(text) ?? text;
    for (const [, value = ''] of settings.matchAll(SET_UP_FILES)) {
      for (const file of value.replaceAll('<rootDir>', '.').match(/[\w./-]+/g) ?? []) await walk.file(file, place);
    }
  }
};

/** A program whose instructions are the whole of one of these files. */
function reading(...names: string[]): Follow {
  return async (walk, _, place) => {
    for (const path of names.map((name) => pathIn(place, name))) {
      record(walk, { path, piece: '', text: (await walk.files.text(path)) ?? '' });
    }
  };
}

const followSubcommand =
  (subcommand: string): Follow =>
  async (walk, args, place) => {
    if (args.includes(subcommand)) await followRunner(walk, args, place);
  };

const PROGRAMS: [name: RegExp, follow: Follow][] = [
  [/^(sh|bash|dash|zsh|ksh|source|\.)$/, followShell],
  [/^(node|tsx|ts-node|deno|python[\d.]*|py|ruby|perl|php|pwsh)$/, followInterpreter],
  [/^(npm|pnpm|yarn|bun)$/, followPackageManager],
  [/^(npm-run-all2?|run-s|run-p)$/, followScriptNames],
  [/^concurrently$/, followLines],
  [/^(turbo|lerna|nx)$/, followWorkspaceRunner],
  [/^g?make$/, followMake],
  [/^tox$/, followTox],
  [/^(_?mocha|jest|vitest)$/, followConfiguredRunner],
  [/^(ava|tap|tape|jasmine|pytest|bats|prove|java)$/, followRunner],
  [/^go$/, followSubcommand('run')],
  [/^cmake$/, followSubcommand('-P')],
  [/^nox$/, reading('noxfile.py')],
  [/^just$/, reading('justfile', 'Justfile', '.justfile')],
  [/^task$/, reading('Taskfile.yml', 'Taskfile.yaml')],
  [/^rake$/, reading('Rakefile')],
  [/^gradlew$/, reading('gradle/wrapper/gradle-wrapper.jar', 'gradle/wrapper/gradle-wrapper.properties')],
  [/^mvnw$/, reading('.mvn/wrapper/maven-wrapper.jar', '.mvn/wrapper/maven-wrapper.properties')],
];

export function followerOf(word: string): Follow | undefined {
  const name = word.replace(/^.*\/|\.(exe|cmd|bat)$/g, '');
  return PROGRAMS.find(([pattern]) => pattern.test(name))?.[1];
}

/** Words that stand before the real command, with options of their own. */
export const WRAPPER =
  /^(if|then|else|elif|while|until|do|!|\{|env|exec|eval|command|time|timeout|nice|nohup|sudo|xargs|flock|stdbuf|valgrind|xvfb-run|npx|bunx|dlx|cross-env|dotenv|nyc|c8|uvx?|poetry|pdm|pipenv|hatch|conda|coverage|bundle|mise)$/;
