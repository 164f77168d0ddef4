// A trial runs all the required commands, and some of them judge more than behaviour. These edits keep a trial from
// failing where the change's own check has already given the verdict that counts: on coverage and on style.
import type { ChangedFile } from './changed-file.js';
import { named } from './roles.js';
import type { Files } from './tree.js';
import type { Restoration } from './trial.js';

/** Files at the root that may demand a share of coverage. */
const COVERAGE_FILES = named(
  /package\.json|\.(nycrc|c8rc)(\.\w+)?|(jest|vitest|vite|nyc)\.config\.\w+/,
  /pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|\.coveragerc|Makefile|pom\.xml|build\.gradle(\.kts)?/,
);
const THRESHOLD =
  /(?<=fail[-_]under[ =]+|(?:--|[\s{,]["']?)(?:lines|branches|functions|statements)["']?[ :=]+|<minimum>|\bminimum *= *"?)-?\d[\d.]*/g;

interface Linter {
  /** Its name, as the paths of its own files and the lines of a manifest have it. */
  name: RegExp;
  files: RegExp;
  /** The comments that turn it off for a file. */
  header?: string;
  /** The file at the root that lists what it passes over. */
  ignoreFile?: string;
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const LINTERS: Linter[] = [
  { name: /eslint|\bstandard\b|\bxo\b/, files: JAVASCRIPT, header: '/* eslint-disable */' },
  { name: /prettier/, files: JAVASCRIPT, ignoreFile: '.prettierignore' },
  { name: /biome/, files: JAVASCRIPT, header: '// biome-ignore-all lint: old\n// biome-ignore-all format: old' },
  { name: /\b(?:ruff|flake8|black)\b/, files: /\.py$/, header: '# flake8: noqa\n# fmt: off' },
];

export function isLinterFile(path: string): boolean {
  return (
    /(?:^|\/)(?:\.[^/]+|[^/]*\.config\.\w+|\w+\.(?:toml|jsonc?))$/.test(path) &&
    LINTERS.some(({ name }) => name.test(path))
  );
}

/** The plan with its allowances. `after` has the change's files. */
export async function withAllowances(plan: Restoration[], files: ChangedFile[], after: Files): Promise<Restoration[]> {
  const edits = new Map(plan.map((restoration) => [restoration.path, restoration]));
  const restored = files.filter(({ path, role, before }) => role === 'test' && before && edits.has(path));

  // The old tests cannot cover new code. A threshold that the change itself has moved is put back, and so stays in force.
  for (const path of (await after.list('.')).filter((name) => COVERAGE_FILES.test(name) && !edits.has(name))) {
    const text = (await after.text(path)) ?? '';
    const eased = text.replace(THRESHOLD, '0');
    if (eased !== text) edits.set(path, { path, text: eased });
  }

  // The old tests cannot keep a linter's new rules.
  for (const linter of LINTERS.filter((each) => files.some((file) => reconfigures(file, each)))) {
    const { header, ignoreFile } = linter;
    const linted = restored.filter(({ path }) => linter.files.test(path));
    for (const { path, before = '' } of header ? linted : []) {
      const text = edits.get(path)?.text ?? before;
      edits.set(path, { path, text: text.replace(/^(?:#!.*\n)?/, `$&${header}\n`) });
    }
    if (ignoreFile && linted.length > 0) {
      const lines = [(await after.text(ignoreFile)) ?? '', ...linted.map(({ path }) => `/${path}`)];
      edits.set(ignoreFile, { path: ignoreFile, text: `${lines.join('\n')}\n` });
    }
  }
  return [...edits.values()];
}

function reconfigures({ path, role, before = '', after = '' }: ChangedFile, { name }: Linter): boolean {
  if (role !== 'product') return false;
  if (isLinterFile(path)) return name.test(path);
  // In JSON a linter's version has a line, and in TOML or INI its settings have a section.
  const divider = path.endsWith('.json') ? '\n' : /^(?=\[)/m;
  const partsOf = (text: string): string =>
    text
      .split(divider)
      .filter((part) => name.test(part.split('\n')[0] ?? ''))
      .join('');
  return partsOf(before) !== partsOf(after);
}
