// Builds dist/ from a fresh clone, installing the dependencies first if they are missing.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { undoGlobalLink } from './global-link.js';
import { pruneTypes } from './prune-types.js';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

if (!existsSync('node_modules/esbuild')) {
  // During `npm install --global GIT_URL`, npm's own settings would send this install to the global folder.
  execSync('npm ci --ignore-scripts --include=dev --global=false --prefix . --no-audit --no-fund', {
    stdio: ['ignore', 2, 2],
  });
}

const { generate } = await import('./generate.js');
const { bundle } = await import('./bundle.js');

rmSync('dist', { recursive: true, force: true });
await bundle(await generate());
mkdirSync('dist/man');
writeFileSync('dist/man/git-handoff.1', execFileSync(process.execPath, ['bin/git-handoff', 'reference', '--man']));
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: ['ignore', 2, 2] });
pruneTypes('dist/types');
undoGlobalLink();
