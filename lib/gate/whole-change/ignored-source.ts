// New source files that .gitignore happens to match, such as `src/build/plan.js` under a rule for `build/`.
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ignoring } from '../../files.js';
import { type Git, splitNul } from '../../git/git.js';
import type { Journal } from './journal.js';
import { isPackageOrCache } from './litter.js';

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|rb|php|cs|fs|swift|dart|[ch](c|pp|xx)?|mm?|exs?|erl|hs|ml|clj|lua|pl|r|jl|zig|sh|bash|ps1|sql|proto|graphql|tf|s?css|less)$/i;
/** At the top of a project these are usually reports or local settings. Further in, they are usually its data. */
const DATA = /\/[^/]+\.(json|ya?ml|toml|md|txt|csv|html|svg|snap|tmpl)$/i;
/** These hold output wherever they are, and so does any hidden folder. */
const OUTPUT_FOLDER =
  /^(\..+|dist|htmlcov|obj|_build|_site|(__)?generated(__)?|site-packages|Pods|cmake-build-.*|test-results|playwright-report|storybook-static)$/;
/** These hold output at the top of a package. Further in, they may well name a part of the source. */
const TOP_OUTPUT_FOLDER = /^(build|out|output|target|coverage|vendor|deps|gen|site|reports?|te?mp|logs?|cache)$/;
const MANIFEST =
  /^(package\.json|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|pyproject\.toml|setup\.py|go\.mod|CMakeLists\.txt|mix\.exs|composer\.json|Gemfile)$/;
const FOLDER_SIGNS = ['pyvenv.cfg', 'CACHEDIR.TAG', 'CMakeCache.txt', '.git'];
const GENERATED_NAME =
  /(\.(min|bundle|gen|generated|g|pb|local|d)\.\w+|_pb2(_grpc)?\.pyi?|(^|\/)(_version\.py|package-lock\.json|\.[^/]+))$/;
const GENERATED_TEXT = /\b(generated (by|from|file|code)|auto-?generated|do not edit)\b|@generated|sourceMappingURL=/i;
/** What a compiler may have made a file from, by the file's extension. */
const COMPILED_FROM: Record<string, RegExp> = {
  js: /\.([cm]?ts|[jt]sx|coffee|vue|svelte)$/,
  css: /\.(scss|sass|less)$/,
  html: /\.(md|rst|adoc)$/,
  c: /\.(pyx|y|l)$/,
};
/** Nobody writes a larger file by hand. */
const LARGEST_SOURCE = 1 << 20;

/** The tracked files, as far as they show what is output. */
export class Layout {
  private readonly packages = new Set(['.']);
  private readonly byStem = new Map<string, string[]>();

  constructor(tracked: string[]) {
    for (const path of tracked) {
      const { dir, base, name } = posix.parse(path);
      if (MANIFEST.test(base)) this.packages.add(dir);
      const namesakes = this.byStem.get(name);
      if (namesakes) namesakes.push(path);
      else this.byStem.set(name, [path]);
    }
  }

  holdsOutput(folder: string): boolean {
    const steps = folder.split('/');
    const isOutput = (name: string, index: number): boolean =>
      OUTPUT_FOLDER.test(name) ||
      (TOP_OUTPUT_FOLDER.test(name) && this.packages.has(steps.slice(0, index).join('/') || '.'));
    return folder !== '.' && (isPackageOrCache(`${folder}/`) || steps.some(isOutput));
  }

  /** Whether an ignored file looks like source, by its path alone. */
  maySourceBeAt(path: string): boolean {
    const isSourceName = (CODE.test(path) || DATA.test(path)) && !GENERATED_NAME.test(path);
    return isSourceName && !this.holdsOutput(posix.dirname(path)) && !this.hasOriginal(path);
  }

  /** An original lies beside what is made from it, or at the same place under another top folder: `src/a/b.ts` for `lib/a/b.js`. */
  private hasOriginal(path: string): boolean {
    const { dir, name, ext } = posix.parse(path);
    const compiledFrom = COMPILED_FROM[ext.replace(/^\.([cm](?=js))?/, '')];
    const steps = dir.split('/');
    const mirrors = (other: string): boolean => {
      const otherSteps = posix.dirname(other).split('/');
      const differing = steps.findIndex((step, index) => step !== otherSteps[index]);
      return otherSteps[differing] === 'src' && steps.with(differing, 'src').join('/') === otherSteps.join('/');
    };
    return (this.byStem.get(name) ?? []).some(
      (other) => mirrors(other) || (posix.parse(other).dir === dir && compiledFrom?.test(other)),
    );
  }
}

/** Only files that were written while an agent was at work count, so nothing that set-up made or copied in does. */
export async function ignoredSource(git: Git, { attempts }: Journal): Promise<string[]> {
  const listing = await git.bytes(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const ignored = splitNul(listing)
    .map((entry) => String(entry).replace(/\/$/, ''))
    .filter((path) => !isPackageOrCache(path));
  if (ignored.length === 0) return [];
  const layout = new Layout(splitNul(await git.bytes(['ls-files', '-z'])).map(String));
  const found = new Set<string>();
  const visit = (path: string): void => {
    const onDisk = join(git.cwd, path);
    const stats = lstatSync(onDisk, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      if (layout.holdsOutput(path) || FOLDER_SIGNS.some((sign) => existsSync(join(onDisk, sign)))) return;
      for (const name of ignoring([], () => readdirSync(onDisk)) ?? []) visit(`${path}/${name}`);
    } else if (stats?.isFile() && stats.size <= LARGEST_SOURCE && layout.maySourceBeAt(path)) {
      const isAgents = attempts.some(({ start, end }) => stats.ctimeMs >= start && stats.ctimeMs <= (end ?? Infinity));
      if (isAgents && !GENERATED_TEXT.test(ignoring([], () => readFileSync(onDisk, 'latin1')) ?? '')) found.add(path);
    }
  };
  for (const path of ignored) visit(path);
  return [...found];
}
