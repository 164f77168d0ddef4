// esbuild gives a chunk to each set of files that the same `import()`s reach, so a command would load a hundred small
// ones, and opening them would take longer than running it. This plugin has the entries of our code reach whole groups
// of files, so that each group becomes one chunk.
import { readFileSync } from 'node:fs';
import { resolve, sep } from 'node:path';

const ENTRY = 'entry';
const CORE = 'core';

/**
 * Each of `cores` lists files in lib/, and stands for them and all that they import. Loading them must have no effect. An
 * entry that a core lists loads that core and those before it, and any other entry loads them all.
 */
export function coreChunks(cores) {
  const library = resolve('lib') + sep;
  const importOf = (path) => `import ${JSON.stringify(path)};`;
  const coresOf = (entry, isMain) => {
    const last = isMain ? 0 : cores.findIndex((files) => files.includes(entry));
    return [...cores.keys()].filter((index) => last < 0 || index <= last);
  };
  return {
    name: 'core-chunks',
    setup(bundler) {
      bundler.onResolve({ filter: /^core:/ }, ({ path }) => ({ path: path.slice('core:'.length), namespace: CORE }));
      bundler.onLoad({ filter: /./, namespace: CORE }, ({ path: index }) => ({
        contents: cores[index].map((file) => importOf(library + file)).join(''),
        resolveDir: library,
      }));

      bundler.onResolve({ filter: /^\.\.?\// }, async ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import' && kind !== 'entry-point') return undefined;
        const found = await bundler.resolve(path, { kind: 'import-statement', resolveDir });
        if (!found.path.startsWith(library)) return undefined;
        const entry = found.path.slice(library.length).replaceAll(sep, '/');
        return { path: entry, namespace: ENTRY, pluginData: { isMain: kind === 'entry-point' } };
      });
      bundler.onLoad({ filter: /./, namespace: ENTRY }, ({ path: entry, pluginData }) => {
        const file = library + entry;
        const exported = /^export default /m.test(readFileSync(file, 'utf8')) ? ['*', '{ default }'] : ['*'];
        const statements = [
          ...coresOf(entry, pluginData.isMain).map((index) => importOf(`core:${index}`)),
          ...exported.map((names) => `export ${names} from ${JSON.stringify(file)};`),
        ];
        return { contents: statements.join(''), resolveDir: library };
      });
    },
  };
}
