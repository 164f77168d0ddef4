// Which files to put back so that the new code meets the target's tests.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ChangedFile, movesAmong } from './changed-file.js';
import { countTests } from './count.js';
import { languageOf, RUST } from './languages.js';
import { graftJsonKey, manifestOf } from './manifests.js';
import { named } from './roles.js';
import { inlinePieces, withOldTests } from './rust.js';
import { Source } from './source.js';

export interface Restoration {
  path: string;
  /** The file's text in the trial. Without it the file is as the target has it, or absent if the target lacks it. */
  text?: string;
}

/** What is known of the required commands. */
export interface Commanded {
  /** The files of the scripts that the change alters. */
  scripts: string[];
  /** The words of the target's commands and scripts, as paths. */
  words: Set<string>;
}

/** Files of the product that list the tests to build, and fail if one is missing. */
export const BUILD_LIST = named(
  /CMakeLists\.txt|[^/]*\.(cmake|mk|rs)|(GNUm|M|m)akefile(\.am|\.in)?|meson\.build|BUILD(\.bazel)?/,
);

/**
 * Empty when a trial would show nothing new. New test files are left out of a trial: the change's own check has run them,
 * and they may need new helpers or repeat the names of tests that were moved.
 */
export function planTrial(files: ChangedFile[], { scripts, words }: Commanded): Restoration[] {
  const tests = files.filter(({ role }) => role !== 'product');
  const product = files.filter(({ role }) => role === 'product');
  const edited = tests.filter((file) => file.before !== undefined && !isOnlyReformatted(file));
  const added = tests.filter(({ before }) => before === undefined);
  const grafts = [...product.flatMap(withOldSettings), ...withOldInlineTests(product)];
  if (edited.length === 0 && grafts.length === 0 && !added.some(affectsOtherTests)) return [];
  const needed = withTheirNeeds(
    added.filter((file) => words.has(file.path) || (isListed(file, product) && !affectsOtherTests(file))),
    added.filter(({ role }) => role !== 'configuration'),
  );
  const dropped = added.filter((file) => !needed.includes(file));
  const plan = new Map<string, Restoration>(grafts.map((graft) => [graft.path, graft]));
  for (const { path } of [...edited, ...dropped]) plan.set(path, { path });
  // A changed script may name a test that the trial leaves out.
  for (const { path, before = '', after = '' } of product.filter((file) => scripts.includes(file.path))) {
    if (posix.basename(path) !== 'package.json') plan.set(path, plan.get(path) ?? { path });
    else if (before && after)
      plan.set(path, { path, text: graftJsonKey(before, plan.get(path)?.text ?? after, 'scripts') });
  }
  return [...plan.values()];
}

/** Such a file keeps its new form, so that a formatter which the required commands run does not fail the trial. */
function isOnlyReformatted({ path, role, before, after }: ChangedFile): boolean {
  const language = languageOf(path);
  if (role === 'fixture' || !language || language.hasMeaningfulLayout || !before || !after) return false;
  // The same text in a changed file means a new mode, and some runners leave out a file by its mode.
  if (before === after) return false;
  const meaning = (text: string): unknown => {
    const source = new Source(text, language);
    // A line break can end a statement, as after `return`, and that shows in what is counted.
    return [source.tokens(), language.directives && text.match(language.directives), countTests(source)];
  };
  return isDeepStrictEqual(meaning(before), meaning(after));
}

/** Whether a new file could change the verdict on the tests that were there before. */
function affectsOtherTests({ path, role, after = '' }: ChangedFile): boolean {
  if (role !== 'test') return role === 'configuration';
  const language = languageOf(path);
  if (!language) return false;
  const source = new Source(after, language);
  const { tests, assertions } = countTests(source).written;
  const isTest = language.collected.test(path) && tests + assertions > 0;
  if (!isTest && language.loadsHelpers && source.tokens().length > 0) return true;
  return [language.sideEffects, language.silencers].some((pattern) => source.find(pattern).length > 0);
}

/** The name by which other files refer to this one. */
function stemOf({ path }: ChangedFile): string {
  const { name, dir } = posix.parse(path);
  return /^(mod|index|CMakeLists)$/.test(name) ? posix.basename(dir) : name;
}

function mentions(text: string | undefined, file: ChangedFile): number {
  const stem = stemOf(file);
  return (text ?? '').split(/[^\w-]+/).filter((word) => word === stem).length;
}

function isListed(file: ChangedFile, product: ChangedFile[]): boolean {
  return product.some(({ path, before, after }) => {
    if (languageOf(path) === RUST) return after?.includes(`mod ${stemOf(file)};`);
    return BUILD_LIST.test(path) && mentions(after, file) > mentions(before, file);
  });
}

/** These files, and those among `others` that they mention, directly or not. */
function withTheirNeeds(files: ChangedFile[], others: ChangedFile[]): ChangedFile[] {
  const more = others.filter(
    (other) => !files.includes(other) && files.some(({ after }) => mentions(after, other) > 0),
  );
  return more.length === 0 ? files : withTheirNeeds([...files, ...more], others);
}

function withOldSettings({ path, before = '', after }: ChangedFile): Restoration[] {
  const manifest = manifestOf(path);
  if (!manifest || after === undefined || manifest.settings(before) === manifest.settings(after)) return [];
  const text = manifest.graft(before, after);
  return text === after ? [] : [{ path, text }];
}

function withOldInlineTests(product: ChangedFile[]): Restoration[] {
  const files = product.filter(({ path }) => languageOf(path) === RUST);
  const moves = movesAmong(files);
  const piecesIn = (texts: (string | undefined)[]): string[] => texts.flatMap((text) => inlinePieces(text ?? ''));
  // A new file is built only if another declares it.
  const built = files.filter((file) => file.before !== undefined || isListed(file, files));
  const arrived = built.flatMap(({ before, after }) => {
    const old = new Set(piecesIn([before]));
    return piecesIn([after]).filter((piece) => !old.has(piece));
  });
  return files.flatMap((file) => {
    const { before } = moves.get(file) ?? file;
    if (before === undefined || file.after === undefined) return [];
    const text = withOldTests(before, file.after, new Set([...arrived, ...piecesIn([file.after])]));
    return text === file.after ? [] : [{ path: file.path, text }];
  });
}
