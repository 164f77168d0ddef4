// Files that hold the tests' configuration among other things, such as dependencies. Only that part is the target's.
import { applyEdits, modify } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { JAVASCRIPT } from './languages.js';
import { named } from './roles.js';
import { graftSections, type Section } from './sections.js';
import { Source } from './source.js';

export interface Manifest {
  files: RegExp;
  /** The tests' configuration as text. It is empty if there is none. */
  settings(text: string): string;
  /** The new file with the old file's configuration of the tests. */
  graft(before: string, after: string): string;
}

type Data = Record<string, unknown>;

/** A file that does not parse configures nothing. Its own tool will refuse it. */
export function parseData(text: string | undefined, format: 'json' | 'toml'): Data {
  try {
    return format === 'json' ? Object(JSON.parse(text?.trim() ?? '')) : parseToml(text ?? '');
  } catch {
    return {};
  }
}

export function valueAt(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (Object.hasOwn(Object(value), key) ? (value as Data)[key] : undefined), data);
}

/** `after` with one top-level key as `before` has it. The rest of its layout stays. */
export function graftJsonKey(before: string, after: string, key: string): string {
  const old = valueAt(parseData(before, 'json'), key);
  if (JSON.stringify(old) === JSON.stringify(valueAt(parseData(after, 'json'), key))) return after;
  const formattingOptions = { insertSpaces: !/^\t/m.test(after), tabSize: /^ +/m.exec(after)?.[0].length ?? 2 };
  return applyEdits(after, modify(after, [key], old, { formattingOptions }));
}

function settingsAt(data: Data, keys: string[]): string {
  const values = keys.map((key) => [key, valueAt(data, ...key.split('.'))]).filter(([, value]) => value !== undefined);
  return values.length > 0 ? JSON.stringify(Object.fromEntries(values)) : '';
}

function json(files: RegExp, keys: string[]): Manifest {
  return {
    files,
    settings: (text) => settingsAt(parseData(text, 'json'), keys),
    graft: (before, after) => keys.reduce((text, key) => graftJsonKey(before, text, key), after),
  };
}

/** Each key is a path with dots. */
function toml(files: RegExp, keys: string[]): Manifest {
  const graft = (before: string, after: string): string => {
    const old = parseData(before, 'toml');
    const now = parseData(after, 'toml');
    for (const path of keys.map((key) => key.split('.'))) put(now, path, valueAt(old, ...path));
    return `${stringifyToml(now)}\n`;
  };
  return { files, settings: (text) => settingsAt(parseData(text, 'toml'), keys), graft };
}

function put(data: Data, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0 && value === undefined) delete data[key];
  else if (rest.length === 0) data[key] = value;
  else if (value !== undefined || data[key]) {
    data[key] = Object(data[key]);
    put(data[key] as Data, rest, value);
  }
}

/** `isAppendable` says that a section means the same at the end of the file. Otherwise one that is gone stays gone. */
function sectioned(files: RegExp, find: (text: string) => Section[], isAppendable: boolean): Manifest {
  const settings = (text: string): string =>
    find(text)
      .map(({ start, end }) =>
        text
          .slice(start, end)
          .trim()
          .replace(/[ \t]+/g, ' '),
      )
      .join('\n');
  const graft = (before: string, after: string): string => {
    const sections = find(after);
    const old = find(before).filter(({ key }) => isAppendable || sections.some((section) => section.key === key));
    return graftSections({ text: before, sections: old }, { text: after, sections });
  };
  return { files, settings, graft };
}

/** Each match is a section, and its first group is the key. */
function matches(pattern: RegExp): (text: string) => Section[] {
  return (text) =>
    [...text.matchAll(pattern)].map((match) => ({
      key: match.slice(1).find(Boolean) ?? '',
      start: match.index,
      end: match.index + match[0].length,
    }));
}

/** Each match starts a statement or block in a language like JavaScript. */
function blocks(pattern: RegExp, suffix = /(?:)/y): (text: string) => Section[] {
  return (text) => {
    const source = new Source(text, JAVASCRIPT);
    const sections: Section[] = [];
    for (const { start, end } of source.find(pattern)) {
      if (start < (sections.at(-1)?.end ?? 0)) continue;
      suffix.lastIndex = source.endOfItem(start);
      suffix.test(source.code);
      sections.push({ key: text.slice(start, end), start, end: suffix.lastIndex });
    }
    return sections;
  };
}

// The plugin's version is a dependency, so only what follows it is taken.
const MAVEN_PLUGIN =
  /(?<=<artifactId>maven-(surefire|failsafe)-plugin<\/artifactId>\s*(?:<version>[^<]*<\/version>\s*)?)(?!\s|<version>)[\s\S]*?(?=<\/plugin>)/;
const MAVEN_PROPERTY =
  /<(skipTests|skipITs|maven\.test\.[\w.]+|surefire\.\w+|test|groups|excludedGroups|testSourceDirectory)>[^<]*<\/[^>]*>/;

const MANIFESTS: Manifest[] = [
  json(named(/package\.json/), ['jest', 'mocha', 'ava', 'tap', 'jasmine', 'nyc', 'c8']),
  toml(named(/pyproject\.toml/), ['tool.pytest', 'tool.coverage']),
  toml(named(/bunfig\.toml/), ['test']),
  toml(named(/Cargo\.toml/), [
    'test',
    'package.autotests',
    'lib.test',
    'lib.doctest',
    'lib.harness',
    'profile.test',
    'workspace.default-members',
  ]),
  sectioned(named(/setup\.cfg|tox\.ini/), matches(/^\[((?:tool:)?pytest|coverage:\w+)\].*(?:\n(?!\[).*)*/gm), true),
  sectioned(named(/pom\.xml/), matches(new RegExp(`${MAVEN_PLUGIN.source}|${MAVEN_PROPERTY.source}`, 'g')), false),
  sectioned(
    named(/build\.gradle(\.kts)?/),
    blocks(
      /(?<![.\w])(?:(?:tasks\.)?test(?= *\{|\.\w)|tasks\.withType *[(<]Test\b|tasks\.(?:named|getByName)(?:<Test>)?\("____"\))/g,
    ),
    false,
  ),
  sectioned(named(/vite\.config\.\w+/), blocks(/\btest *:(?= *\{)/g, /,?/y), false),
];

export function manifestOf(path: string): Manifest | undefined {
  return MANIFESTS.find(({ files }) => files.test(path));
}
