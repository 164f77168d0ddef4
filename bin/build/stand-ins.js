// An esbuild plugin that swaps the slow parts of our dependencies for the small files in stand-ins/.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const standIn = (name) => resolve(`bin/build/stand-ins/${name}.js`);

export const standIns = {
  name: 'stand-ins',
  setup(bundler) {
    const real = (path, resolveDir) =>
      bundler.resolve(path, { kind: 'import-statement', resolveDir, pluginData: 'real' });
    const on = (filter, answer) =>
      bundler.onResolve({ filter }, (args) => (args.pluginData ? undefined : answer(args)));

    on(/^(node-forge|pako|string-width)$/, ({ path }) => ({ path: standIn(path) }));
    on(/^yargs\/helpers$/, () => ({ path: standIn('yargs-helpers') }));
    on(/\/locales\/index\.js$/, ({ importer }) =>
      /[\\/]zod[\\/]/.test(importer) ? { path: standIn('zod-locales') } : undefined,
    );
    on(/^real:/, ({ path, resolveDir }) => real(path.slice('real:'.length), resolveDir));
    // Its main file is UMD, which a bundler cannot follow.
    on(/^jsonc-parser$/, ({ resolveDir }) => real('jsonc-parser/lib/esm/main.js', resolveDir));

    // Only the ES module build of isomorphic-git lets the bundler drop what we do not call, and what that imports.
    on(/^isomorphic-git$/, () => ({ path: resolve('node_modules/isomorphic-git/index.js') }));
    on(/^(async-lock|clean-git-ref|crc-32|pify|ignore|diff3)$/, async ({ path, resolveDir }) => ({
      ...(await real(path, resolveDir)),
      sideEffects: false,
    }));
    bundler.onLoad({ filter: /isomorphic-git[\\/]index\.js$/ }, ({ path }) => ({
      contents: `import { crypto, CompressionStream } from ${JSON.stringify(standIn('browser-globals'))};${readFileSync(path, 'utf8')}`,
    }));
  },
};
