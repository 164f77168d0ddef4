import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { compiledLibrary } from './support/compiled-library.js';

const root = fileURLToPath(new URL('..', import.meta.url));

// A worker spends its time starting processes, each by a fork that costs more the more memory and threads it has.
const SMALL_WORKER = ['--max-semi-space-size=2', '--single-threaded', '--no-opt'];

// Tests start real processes, so their time limits only catch hangs. Speed is measured by `npm run bench`.
const project = (name, include, exclude = []) => ({
  plugins: [compiledLibrary(root)],
  test: { name, include, exclude, isolate: false, execArgv: SMALL_WORKER, testTimeout: 300_000, hookTimeout: 300_000 },
});

export default defineConfig({
  root,
  test: {
    maxWorkers: 3,
    globalSetup: ['test/support/scratch.ts', 'test/support/compiled-library.js'],
    projects: [
      project(
        'default',
        ['test/**/*.test.ts'],
        ['test/host/**', 'test/package/**', 'test/faults/**', 'test/real-agents/**'],
      ),
      project('host', ['test/host/*.test.ts']),
      project('faults', ['test/faults/**/*.test.ts']),
      project('package', ['test/package/*.test.ts']),
      project('agents', ['test/real-agents/*.test.ts']),
      project('secrets', ['test/workspace/secret-sample.ts']),
      project('fixture', ['test/format/make-fixture.ts']),
    ],
  },
});
