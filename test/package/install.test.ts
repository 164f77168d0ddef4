// The package as users get it, from a fresh clone of what is committed. These tests need the npm registry.
import { readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runMainJob } from '../support/main-job.js';
import { Place, PROJECT, sandbox } from '../support/sandbox.js';

const CONSUMER = `import { add, connect, HandoffError, show, type TaskView } from 'git-handoff';

const context = await connect({ cwd: process.cwd(), env: process.env, agent: 'script' });
const task: TaskView = (await add(context, { title: 'From the library' })).task;
// @ts-expect-error: were the types \`any\`, this line would be no error.
task.state === 'no such state';
const error = await show(context, { task: 'absent' }).catch((thrown: unknown) => thrown);
console.log(task.state, error instanceof HandoffError && error.code);
`;

const box = sandbox(afterAll);
const sources = {};

/** npm keeps the user's own settings, such as the registry, but none that the npm which runs these tests has set. */
async function npm(place, ...args) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_config_(\w*prefix|global\w*)$/i.test(name));
  const { status, stderr } = await place.exec('npm', [...args, '--no-audit', '--no-fund'], {
    env: Object.fromEntries(inherited),
  });
  expect(status, stderr).toBe(0);
}

/** The same place, where the only git-handoff on PATH is the one in `folder`. */
function using({ path, env }, folder) {
  const others = env.PATH.split(delimiter).filter((each) => !each.startsWith(PROJECT));
  return new Place(box, path, { ...env, PATH: [folder, ...others].join(delimiter) });
}

beforeAll(async () => {
  const clone = box.clone(PROJECT, 'clone');
  const packed = box.folder('packed');
  await npm(clone, 'pack', '--pack-destination', packed.path);
  sources.tarball = join(packed.path, readdirSync(packed.path)[0]);
  sources.git = `git+${pathToFileURL(clone.path)}`;
});

test('the tarball is small and has no bytecode, and edited JavaScript wins over what a run has cached', async () => {
  const place = box.folder('unpacked');
  await place.exec('tar', ['-xzf', sources.tarball]);
  const files = readdirSync(place.path, { recursive: true }).filter((name) =>
    statSync(join(place.path, name)).isFile(),
  );
  expect(files.reduce((sum, name) => sum + statSync(join(place.path, name)).size, 0)).toBeLessThan(12_000_000);
  expect(files.filter((name) => name.includes('.cache'))).toEqual([]);
  expect(files).toEqual(expect.arrayContaining(['package/LICENSE', 'package/dist/THIRD-PARTY-LICENSES.txt']));

  const help = async () => (await place.exec('node', ['package/bin/git-handoff', '-h'])).stdout;
  expect(await help()).toContain('Give coding agents');
  expect(readdirSync(join(place.path, 'package/dist/.cache'))).toHaveLength(1);
  // The edit keeps the source's length, which is all that V8 itself checks.
  for (const name of files.filter((each) => each.startsWith('package/dist/cli/')))
    place.write(name, place.read(name).replace(/(?<=TAGLINE="\\?\n?)G/, 'L'));
  expect(await help()).toContain('Live coding agents');
});

describe.each(['tarball', 'git'])('installed from %s', (source) => {
  test('globally, it runs the main job and has its man page', async () => {
    const prefix = box.folder(`${source}-prefix`);
    await npm(prefix, 'install', '--global', '--prefix', prefix.path, sources[source]);
    const repo = using(box.repo(`${source}-global`), join(prefix.path, 'bin'));
    await runMainJob(repo);
    expect((await repo.exec('git', ['handoff', '--help'])).stdout).toContain('GIT-HANDOFF(1)');
  });

  test('as a dependency, it runs the main job, and imports with its types', async () => {
    const repo = box.repo(`${source}-dependent`);
    const project = using(repo, join(repo.path, 'node_modules', '.bin'));
    project.write('package.json', JSON.stringify({ private: true, type: 'module' }));
    project.write('.gitignore', 'node_modules\n');
    await npm(project, 'install', sources[source], '@types/node@20');
    await runMainJob(project);

    project.write('consumer.ts', CONSUMER);
    const tsc = join(PROJECT, 'node_modules', 'typescript', 'bin', 'tsc');
    const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
    expect(await project.exec('node', [tsc, ...flags, 'consumer.ts'])).toMatchObject({ status: 0, stdout: '' });
    expect(await project.exec('node', ['consumer.js'])).toMatchObject({ stdout: 'open task-not-found\n', stderr: '' });
  });
});
