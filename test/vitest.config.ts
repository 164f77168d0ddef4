import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { compiledLibrary } from './support/compiled-library.js';

const root = fileURLToPath(new URL('..', import.meta.url));

// A worker spends its time starting processes, each by a fork that costs more the more memory and threads it has.
const SMALL_WORKER = ['--max-semi-space-size=2', '--single-threaded', '--no-flush-bytecode'];

// Tests start real processes, so their time limits only catch hangs. Speed is measured by `npm run bench`.
const project = (name, include, exclude = []) => ({
  plugins: [compiledLibrary(root)],
  test: { name, include, exclude, isolate: false, execArgv: SMALL_WORKER, testTimeout: 300_000, hookTimeout: 300_000 },
});

/** On a first run vitest takes a file's size for its duration, so these small files would start last, and finish alone. */
const SMALL_BUT_LONG = /\/(demo|readme|watch|sending|drain|local|shared|pull-requests|two-machines)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(SMALL_BUT_LONG.test(moduleId));
    return (await super.sort(files)).toSorted((one, other) => isLong(other) - isLong(one));
  }
}

export default defineConfig({
  root,
  test: {
    // More workers than cores, as a test often waits for a timer or for another process.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    sequence: { sequencer: LongestFirst },
    globalSetup: ['test/support/scratch.ts', 'test/support/compiled-library.js'],
    projects: [
      project(
        'default',
        ['test/**/*.test.ts'],
        ['test/host/**', 'test/package/**', 'test/faults/**', 'test/real-agents/**', 'test/sandbox/**'],
      ),
      project('host', ['test/host/*.test.ts']),
      project('faults', ['test/faults/**/*.test.ts']),
      project('sandbox', ['test/sandbox/**/*.test.ts']),
      project('package', ['test/package/*.test.ts']),
      project('agents', ['test/real-agents/*.test.ts']),
      project('secrets', ['test/workspace/secret-sample.ts']),
      project('fixture', ['test/format/make-fixture.ts']),
    ],
  },
});
