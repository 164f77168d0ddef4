// States that many tests of the verbs start from.
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import * as handoff from '../../lib/index.js';
import { store } from './sandbox.js';

/** Passes once the worktree has a file named `fixed`. */
export const CHECK = ['sh', '-c', 'echo checking; test -e fixed'];
export const CHECK_LINE = "sh -c 'echo checking; test -e fixed'";

/** The task `login`, held by claude. */
export async function claimedTask(fields = {}) {
  const repo = await store();
  const [claude, codex] = [await repo.connect('claude'), await repo.connect('codex')];
  await handoff.add(claude, { title: 'Fix the login redirect', id: 'login', claim: true, ...fields });
  return { repo, claude, codex };
}

/** `login` after claude captured a failing check and handed it off. */
export async function waitingTask(request = {}) {
  const scene = await claimedTask({ require: [CHECK_LINE] });
  const { report } = await handoff.capture(scene.claude, { command: CHECK });
  const sent = await handoff.yieldTask(scene.claude, { next: 'Create the file', ...request });
  return { ...scene, report, sent };
}

/** The same caller, whose clock is ahead. */
export function later(context, hours) {
  return { ...context, now: () => new Date(Date.now() + hours * 3_600_000) };
}

/** The path in a ref's tree that holds an id or a digest. */
export function storedPath(repo, ref, id) {
  const paths = repo.git('ls-tree', '-r', '--name-only', ref).split('\n');
  return paths.find((path) => path.split('/').at(-1).startsWith(id) && !path.endsWith('.md'));
}

/** Changes text inside a loose object, as a failing disk might. The file still inflates, and keeps its name. */
export function damageObject(repo, name, from, to) {
  const oid = repo.git('rev-parse', name);
  const path = join(repo.path, '.git', 'objects', oid.slice(0, 2), oid.slice(2));
  const content = inflateSync(readFileSync(path)).toString('latin1');
  if (!content.includes(from)) throw new Error(`${name} does not hold '${from}'`);
  chmodSync(path, 0o644);
  writeFileSync(path, deflateSync(Buffer.from(content.replace(from, to), 'latin1')));
  return path;
}

/** Each file under a folder, with its digest. */
export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => {
      const path = join(folder, name);
      return `${name} ${createHash('sha1').update(readFileSync(path)).digest('hex')}`;
    });
}
