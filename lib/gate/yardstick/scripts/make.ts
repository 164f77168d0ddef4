// The recipes that `make` runs for its goals, and the variables that those use.
import { roleOf } from '../roles.js';
import { expandVariables, type Makefile, parseMakefile, stemOf, variablesIn } from './makefile.js';
import { type Follow, type Place, pathIn, record, takeOption, type Walk } from './walk.js';

/** In the order in which GNU make looks for them. */
const NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
/** Variables and targets that change how every recipe is run. */
const SPECIAL_VARIABLES = ['SHELL', '.SHELLFLAGS', 'MAKEFLAGS', 'GNUMAKEFLAGS', '.RECIPEPREFIX', 'PATH'];
const SPECIAL_TARGETS = ['.IGNORE', '.ONESHELL'];
/** Lists of these grow and shrink with the product. */
const SOURCE_FILE = /^[^-]\S*\.(?:[cho]|cc|cpp|cxx|hpp|go|rs|java)$/;
const VERSION = /(?<![\w.])v?\d+(?:\.\d+)+\b/g;
/** Pattern rules can lead on for ever. */
const MAX_DEPTH = 30;

interface Build {
  walk: Walk;
  place: Place;
  path: string;
  makefile: Makefile;
}

export const followMake: Follow = async (walk, args, from) => {
  const folders = takeOption(args, /^(-C|--directory)$/);
  const files = takeOption(folders.rest, /^(-f|--file|--makefile)$/);
  const place = { folder: pathIn(from, folders.values.join('/')) };
  const present = await walk.files.list(place.folder);
  const name = files.values[0] ?? NAMES.find((each) => present.includes(each));
  if (name === undefined) return;
  for (const earlier of files.values.length > 0 ? [] : NAMES.slice(0, NAMES.indexOf(name) + 1)) {
    record(walk, { path: pathIn(place, earlier), piece: 'which makefile is read', text: earlier === name ? name : '' });
  }
  const path = pathIn(place, name);
  const makefile = await read(walk, place, path, new Set());
  const build = { walk, place, path, makefile };
  const exported = makefile.assignments.filter(({ how }) => /\bexport\b/.test(how)).map((each) => each.name);
  record(walk, { path, piece: 'the exported variables', text: exported.join(' ') });
  recordVariables(build, [...SPECIAL_VARIABLES, ...exported]);
  const goals = files.rest.filter((word) => !/^-|=|^\d+$/.test(word));
  if (goals.length === 0) {
    const first = makefile.rules.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target));
    const chosen = makefile.assignments.findLast((each) => each.name === '.DEFAULT_GOAL')?.value;
    goals.push(expandVariables(chosen ?? first ?? '', makefile));
    record(walk, { path, piece: 'the default goal', text: goals.join(' ') });
  }
  for (const goal of [...SPECIAL_TARGETS, ...goals]) await followTarget(build, goal, 0);
};

async function read(walk: Walk, place: Place, path: string, seen: Set<string>): Promise<Makefile> {
  const makefile = parseMakefile(path, seen.has(path) ? '' : ((await walk.files.text(path)) ?? ''));
  seen.add(path);
  for (const include of makefile.includes) {
    const included = await read(walk, place, pathIn(place, expandVariables(include, makefile)), seen);
    makefile.rules.push(...included.rules);
    makefile.assignments.push(...included.assignments);
  }
  return makefile;
}

async function followTarget(build: Build, target: string, depth: number): Promise<void> {
  const { walk, place, path, makefile } = build;
  const words = (text: string): string[] => expandVariables(text, makefile).match(/[^\s|]+/g) ?? [];
  const matching = makefile.rules.flatMap((rule) => {
    const stem = words(rule.targets.join(' '))
      .map((pattern) => stemOf(pattern, target))
      .find((each) => each !== undefined);
    if (stem === undefined) return [];
    return [{ ...rule, stem, needs: words(rule.prerequisites).map((word) => word.replace('%', () => stem)) }];
  });
  const hasOwnRecipe = matching.some(({ stem, recipe }) => stem === '' && recipe.length > 0);
  const rules = matching.filter(({ stem }) => stem === '' || !hasOwnRecipe);
  const recipes = rules.filter(({ recipe }) => recipe.length > 0);
  const isSpecial = SPECIAL_TARGETS.includes(target);
  if (depth > MAX_DEPTH || (rules.length === 0 && !isSpecial)) return;
  const needs = rules.flatMap((rule) => rule.needs);
  // A file of a target's name makes it look done, unless it is declared phony.
  const isPhony = makefile.rules.some(
    (rule) => rule.targets.includes('.PHONY') && words(rule.prerequisites).includes(target),
  );
  const isShadowed = !isPhony && recipes.length > 0 && (await walk.files.list(place.folder)).includes(target);
  const text = [
    ...(isSpecial ? rules.map(({ prerequisites }) => `:${prerequisites}`) : []),
    ...recipes.flatMap(({ condition, recipe }) => [condition, ...recipe.map((line) => line.replace(/^@/, ''))]),
    ...(isShadowed ? ['shadowed'] : []),
  ].join('\n');
  // What is built from a source file comes and goes with it, so only a rule's own name is kept.
  const name = recipes.find(({ stem }) => stem !== '')?.targets.join(' ') ?? target;
  const isBuilt = SOURCE_FILE.test(target) && name === target && roleOf(target) === 'product';
  const script = { path: isSpecial ? path : (recipes.at(-1)?.path ?? path), piece: `the rule '${name}'`, text };
  if (!record(walk, { ...script, tests: needs.filter(isTest), mayGo: isBuilt })) return;
  const lines = recipes.flatMap(({ recipe }) => recipe);
  recordVariables(build, variablesIn([...lines, ...rules.map(({ condition }) => condition)].join(' ')));
  for (const line of lines) {
    const automatic = line.replaceAll('$<', needs[0] ?? '').replaceAll('$^', needs.join(' '));
    await walk.shell(
      expandVariables(automatic, makefile)
        .replace(/^[@+-]+/, '')
        .replaceAll('$$', '$'),
      place,
    );
  }
  for (const need of isSpecial ? [] : needs) await followTarget(build, need, depth + 1);
}

function isTest(word: string): boolean {
  return !/^-|[$;|&]/.test(word) && (roleOf(word) === 'test' || (/_/.test(word) && roleOf(`${word}.c`) === 'test'));
}

/** A variable may gain tests, and may gain or lose source files or take another version number, without a finding. */
function recordVariables(build: Build, names: string[]): void {
  for (const name of names) {
    const assignments = build.makefile.assignments.filter((assignment) => assignment.name === name);
    const words = assignments.flatMap(({ value }) => value.split(/\s+/));
    const text = assignments
      .map(({ how, value }) => ({
        how,
        kept: value.split(/\s+/).filter((word) => !isTest(word) && !SOURCE_FILE.test(word)),
      }))
      .filter(({ how, kept }) => kept.length > 0 || !how.endsWith('+='))
      .map(({ how, kept }) => `${how} ${kept.join(' ').replace(VERSION, '0')}`)
      .join('\n');
    const script = { path: build.path, piece: `the variable ${name}`, text, tests: words.filter(isTest) };
    const { path = build.path } = assignments.at(-1) ?? {};
    if (record(build.walk, { ...script, path })) recordVariables(build, variablesIn(words.join(' ')));
  }
}
