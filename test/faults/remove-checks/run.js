// npm run test:checks [-- TEXT...]. Takes each safety check out of a copy of the tree, and requires that its test then
// fail by an assertion, and pass with the check in place. TEXT picks the checks whose names hold it.
// With CHECKS_CONTROL=file, for a tree whose tests have just passed, only one test of each file is run with its check in place.
// With CHECKS_PART=N/M, only every Mth check is taken out, starting from the Nth.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createVitest } from 'vitest/node';
import { compileLibrary } from '../../support/compiled-library.js';
import { REMOVALS } from './removals.js';

const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));

function copyProject(copy) {
  for (const name of readdirSync(PROJECT)) {
    if (name === 'node_modules') symlinkSync(join(PROJECT, name), join(copy, name), 'junction');
    else if (!name.startsWith('.')) cpSync(join(PROJECT, name), join(copy, name), { recursive: true });
  }
}

function assertFindable({ source, find }) {
  const count = readFileSync(join(PROJECT, source), 'utf8').split(find).length - 1;
  if (count !== 1) throw new Error(`${source} has ${count} of: ${find}`);
}

/** One vitest serves every run, so that the tests are compiled only once. */
async function resultOf(vitest, { file, name }) {
  vitest.setGlobalTestNamePattern(new RegExp(name.replace(/[^\w ]/g, '\\$&')));
  const path = join(vitest.config.root, file);
  await compileLibrary(vitest.config.root, path);
  const specification = vitest
    .getProjectByName(file.startsWith('test/faults/') ? 'faults' : 'default')
    .createSpecification(path);
  const { testModules } = await vitest.runTestSpecifications([specification]);
  const results = [...testModules.find(({ moduleId }) => moduleId === path).children.allTests()]
    .map((test) => test.result())
    .filter(({ state }) => state !== 'skipped');
  if (results.length !== 1) throw new Error(`${results.length} tests of ${file} ran for '${name}', and not one`);
  return results[0];
}

async function resultWithout(vitest, removal) {
  const path = join(vitest.config.root, removal.source);
  const original = readFileSync(path, 'utf8');
  writeFileSync(path, original.split(removal.find).join(removal.replacement));
  try {
    return await resultOf(vitest, removal);
  } finally {
    writeFileSync(path, original);
  }
}

/** fast-check gives the assertion as the cause of its own error. */
const isAssertion = (error) => error !== undefined && (error.name === 'AssertionError' || isAssertion(error.cause));

const passedBefore = new Set();

/** Throws unless the test tells the tree with this check from the tree without it. */
async function prove(vitest, removal) {
  const { state, errors } = await resultWithout(vitest, removal);
  if (state !== 'failed') throw new Error(`'${removal.name}' passes without it`);
  if (!errors.some(isAssertion)) throw new Error(`'${removal.name}' fails, but by no assertion: ${errors[0].message}`);
  const test = process.env.CHECKS_CONTROL === 'file' ? removal.file : `${removal.file} ${removal.name}`;
  if (passedBefore.has(test)) return;
  const control = await resultOf(vitest, removal);
  if (control.state !== 'passed') throw new Error(`'${removal.name}' fails with it too: ${control.errors[0].message}`);
  passedBefore.add(test);
}

/** Returns how many of these were caught. */
async function proveAll(removals) {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'handoff-checks-')));
  let caught = 0;
  try {
    copyProject(copy);
    const config = join(copy, 'test/vitest.config.ts');
    const vitest = await createVitest('test', {
      config,
      root: copy,
      project: ['default', 'faults'],
      watch: false,
      reporters: [{}],
    });
    for (const removal of removals) {
      try {
        await prove(vitest, removal);
        caught++;
        console.log(`caught  ${removal.check}`);
      } catch (error) {
        console.log(`MISSED  ${removal.check}: ${error.message}`);
      }
    }
    await vitest.close();
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
  return caught;
}

/** Each share of the removals gets a process and a copy of its own. Resolves to how many it caught. */
async function proveInChild(share) {
  const child = fork(fileURLToPath(import.meta.url), wanted, { env: { ...process.env, REMOVALS_SHARE: share } });
  let caught = 0;
  child.on('message', (count) => {
    caught = count;
  });
  await once(child, 'close');
  return caught;
}

const wanted = process.argv.slice(2);
const named = REMOVALS.filter(({ check }) => wanted.length === 0 || wanted.some((text) => check.includes(text)));
const [part, parts] = (process.env.CHECKS_PART ?? '1/1').split('/').map(Number);
const chosen = named.filter((_, index) => index % parts === part - 1);
const shares = Math.min(availableParallelism(), 4, chosen.length);
const { REMOVALS_SHARE: own } = process.env;
if (own === undefined) {
  for (const removal of named) assertFindable(removal);
  const counts = await Promise.all(Array.from({ length: shares }, (_, share) => proveInChild(share)));
  const caught = counts.reduce((sum, count) => sum + count, 0);
  console.log(`${caught} of ${chosen.length} removals failed a test by assertion`);
  process.exitCode = caught > 0 && caught === chosen.length ? 0 : 1;
} else {
  const caught = await proveAll(chosen.filter((_, index) => index % shares === Number(own)));
  process.send(caught, () => process.disconnect());
}
