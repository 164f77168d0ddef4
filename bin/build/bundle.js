// Writes the library, and the two programs that bin/git-handoff loads, each with its bytecode.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const shared = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

export async function bundle() {
  await build({ ...shared, entryPoints: ['lib/index.ts'], outdir: 'dist', format: 'esm', packages: 'external' });
  const inputs = [
    ...(await bundleProgram('lib/cli/main.ts', 'dist/cli.cjs')),
    ...(await bundleProgram('lib/cli/hook-main.ts', 'dist/hook.cjs')),
  ];
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licensesOf(inputs));
}

async function bundleProgram(entryPoint, outfile) {
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: [entryPoint],
    outfile,
    format: 'cjs',
    write: false,
    metafile: true,
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
    external: ['@modelcontextprotocol/server'],
    supported: { 'dynamic-import': false },
    // isomorphic-git probes CompressionStream, which takes 30 ms to load.
    define: { 'import.meta.url': 'bundleUrl', CompressionStream: 'undefined' },
    banner: {
      js: "(function(require,__filename){'use strict';var module={},bundleUrl=require('node:url').pathToFileURL(__filename).href;",
    },
    footer: { js: '})' },
  });
  // Pure ASCII is read without decoding.
  const source = outputFiles[0].text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${hex(unit)}`);
  writeFileSync(outfile, source);
  writeFileSync(`${outfile}.bytecode`, compileEagerly(source, resolve(outfile)));
  return Object.keys(metafile.inputs);
}

function hex(unit) {
  return unit.charCodeAt(0).toString(16).padStart(4, '0');
}

/** V8 saves only the functions that it has compiled, and accepts the result only under the flags that saved it. */
function compileEagerly(source, filename) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

function licensesOf(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^licen[cs]e/i.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, 'utf8'));
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return notices.join('\n\n----\n\n');
}
