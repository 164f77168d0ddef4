// Writes the library, and the two programs that bin/git-handoff loads, each in chunks.
// Every library is bundled in, so installing the package fetches nothing else.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';
import { coreChunks } from './core-chunks.js';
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

/** Names stay, so that the trace of a bug can be read. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

// For the CommonJS libraries in an ES module, which require Node's own modules.
const banner = {
  js: "import { createRequire as requireFrom } from 'node:module';const require=requireFrom(import.meta.url);",
};

const commands = (...names) => names.map((name) => `cli/commands/${name}.ts`);

/** Each of a program's `cores` loads as one chunk. They hold what agents run all day, which is most of any command. */
const PROGRAMS = [
  {
    entryPoint: './lib/cli/main.ts',
    outdir: 'dist/cli',
    cores: [
      ['cli/dispatch.ts', 'broker/client.ts', ...commands('show', 'list', 'ready', 'status', 'prime')],
      commands('add', 'note', 'claim', 'release'),
    ],
  },
  { entryPoint: './lib/cli/hook-main.ts', outdir: 'dist/hook', cores: [['cli/run-hook.ts']] },
];

/** `embedded` are the files that went into generated code. */
export async function bundle(embedded) {
  const library = build({
    ...shared,
    entryPoints: ['lib/index.ts'],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    ...COMPACT,
    banner,
  });
  const acpClient = build({
    ...shared,
    entryPoints: ['lib/cli/acp-main.ts'],
    outfile: 'dist/acp-client.mjs',
    splitting: false,
    ...COMPACT,
    banner,
  });
  const results = await Promise.all([library, acpClient, ...PROGRAMS.map(bundleProgram)]);
  writeFileSync(
    'dist/THIRD-PARTY-LICENSES.txt',
    noticesFor([...embedded, ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs))]),
  );
}

/** Each `import()` starts a chunk, so a command loads only the cores and its own code. */
async function bundleProgram({ entryPoint, outdir, cores }) {
  const result = await build({
    ...shared,
    entryPoints: { main: entryPoint },
    outdir,
    plugins: [standIns, coreChunks(cores)],
    legalComments: 'none',
    write: false,
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(result.outputFiles.map(({ path, text }) => writeChunk(`${outdir}/${basename(path)}`, text)));
  return result;
}

/** V8 keeps bytecode only for scripts, so each chunk becomes one function that the loader calls. */
async function writeChunk(path, esModule) {
  const { code } = await transform(withPlainExports(esModule), {
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__chunkUrl', __chunk: 'module' },
    ...COMPACT,
  });
  // Pure ASCII is read without decoding.
  const ascii = code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const url = code.includes('__chunkUrl') ? "var __chunkUrl=require('node:url').pathToFileURL(__filename).href;" : '';
  const source = `(function(module,require,__filename){'use strict';${url}${ascii}})`;
  writeFileSync(path, source);
}

/**
 * esbuild would define a getter for each export, twice over, which for the core takes longer than most commands. One
 * object literal does the same, and a function, which is never assigned again, needs no getter.
 */
function withPlainExports(esModule) {
  const functions = new Set(Array.from(esModule.matchAll(/^(?:async )?function\*? ([\w$]+)\(/gm), ([, name]) => name));
  const property = (entry) => {
    const [local, name = local] = entry.trim().split(' as ');
    return functions.has(local) ? `${name}: ${local}` : `get ${name}() { return ${local}; }`;
  };
  return esModule.replace(
    /(?<=\n)export \{\n([\w$,\s]+)\n\};\n$/,
    (_, list) => `__chunk.exports = { __esModule: true, ${list.split(',').map(property).join(', ')} };`,
  );
}
