// Writes the library, and the two programs that bin/git-handoff loads, each in chunks.
// Every library is bundled in, so installing the package fetches nothing else.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';
import { noticesFor } from './notices.js';
import { standIns } from './stand-ins.js';

const shared = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  metafile: true,
  logLevel: 'warning',
  plugins: [standIns],
};

// For the CommonJS libraries in an ES module, which require Node's own modules.
const banner = {
  js: "import { createRequire as requireFrom } from 'node:module';const require=requireFrom(import.meta.url);",
};

/** `embedded` are the files that went into generated code. */
export async function bundle(embedded) {
  const library = build({
    ...shared,
    entryPoints: ['lib/index.ts'],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    minifyWhitespace: true,
    lineLimit: 200,
    banner,
  });
  const acpClient = build({
    ...shared,
    entryPoints: ['lib/cli/acp-main.ts'],
    outfile: 'dist/acp-client.mjs',
    splitting: false,
    minifyWhitespace: true,
    lineLimit: 200,
    banner,
  });
  const results = await Promise.all([
    library,
    acpClient,
    bundleProgram('lib/cli/main.ts', 'dist/cli'),
    bundleProgram('lib/cli/hook-main.ts', 'dist/hook'),
  ]);
  writeFileSync(
    'dist/THIRD-PARTY-LICENSES.txt',
    noticesFor([...embedded, ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs))]),
  );
}

/** Each `import()` starts a chunk, so a command loads only its own code. */
async function bundleProgram(entryPoint, outdir) {
  const result = await build({
    ...shared,
    entryPoints: { main: entryPoint },
    outdir,
    write: false,
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(result.outputFiles.map(({ path, text }) => writeChunk(`${outdir}/${basename(path)}`, text)));
  return result;
}

/** V8 keeps bytecode only for scripts, so each chunk becomes one function that the loader calls. */
async function writeChunk(path, esModule) {
  const { code } = await transform(esModule, {
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__chunkUrl' },
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
  });
  // Pure ASCII is read without decoding.
  const ascii = code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const url = code.includes('__chunkUrl') ? "var __chunkUrl=require('node:url').pathToFileURL(__filename).href;" : '';
  const source = `(function(module,require,__filename){'use strict';${url}${ascii}})`;
  writeFileSync(path, source);
}
