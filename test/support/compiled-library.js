// Tests import lib/ by its source paths, and get it as esbuild compiles it for the package, stand-ins included. Node loads
// that directly. Through Vite, each worker would be much larger, and a large process is slow to start another.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { standIns } from '../../bin/build/stand-ins.js';

/** Each run has its own, so that two runs in one checkout do not disturb each other. */
const folderIn = (root) => join(root, 'node_modules', '.cache', `library-${process.pid}`);

function sourcesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => /(?<!\.d)\.[jt]s$/.test(path));
  return paths.map((path) => join(folder, path));
}

/** The files of lib/ that tests and their helpers import. */
function entryPoints(root, onlyTest) {
  const withoutExtension = (path) => path.replace(/\.[jt]s$/, '');
  const importsOf = (test) =>
    [...readFileSync(test, 'utf8').matchAll(/'(\.[./]*\/lib\/[^']+)'/g)].map(([, name]) =>
      resolve(dirname(test), name),
    );
  const isWanted = (path) => !onlyTest || path === onlyTest || !path.endsWith('.test.ts');
  const imported = new Set(sourcesIn(join(root, 'test')).filter(isWanted).flatMap(importsOf).map(withoutExtension));
  return sourcesIn(join(root, 'lib')).filter((path) => imported.has(withoutExtension(path)));
}

/** With `onlyTest` it is quicker: only what that file needs is compiled, and without source maps. */
export async function compileLibrary(root, onlyTest) {
  await build({
    entryPoints: entryPoints(root, onlyTest),
    outbase: join(root, 'lib'),
    outdir: folderIn(root),
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    sourcemap: !onlyTest,
    sourcesContent: false,
    logLevel: 'error',
    plugins: [standIns],
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module';const require=requireFrom(import.meta.url);",
    },
  });
}

/** The Vite plugin that sends an import of lib/ to the compiled file. */
export function compiledLibrary(root) {
  return {
    name: 'compiled-library',
    enforce: 'pre',
    resolveId(name, importer) {
      if (!importer || !name.startsWith('.')) return undefined;
      const [top, ...rest] = relative(root, resolve(dirname(importer), name)).split(sep);
      return top === 'lib' ? join(folderIn(root), ...rest).replace(/\.[jt]s$/, '.mjs') : undefined;
    },
  };
}

export default async function setUp({ config }) {
  await compileLibrary(config.root);
  return () => rmSync(folderIn(config.root), { recursive: true, force: true });
}
