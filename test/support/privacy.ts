// What the tests of secrets, reports and carried work have in common.
import { createHash } from 'node:crypto';
import * as handoff from '../../lib/index.js';

/** Random-looking letters and digits. Tokens are built from them at run time, so that no scanner finds one in the source. */
export function noise(length, seed = '') {
  const bytes = createHash('shake256', { outputLength: 2 * length })
    .update(seed)
    .digest('base64');
  return `A1${bytes.replace(/\W/g, '')}`.slice(0, length);
}

export const TOKEN = `ghp_${noise(36)}`;

/** Adds a task and claims it. Returns the holder's context. */
export async function holding(repo, id = 'task') {
  const context = await repo.connect();
  await handoff.add(context, { title: 'A task', id });
  await handoff.claim(context, { task: id });
  return context;
}

/** Attaches `text` to a held task, and returns its digest. */
export async function attach(context, text, options = {}) {
  const request = { task: 'task', file: 'output.txt', ...options };
  return (await handoff.capture(context, request, { readFile: async () => Buffer.from(text) })).report.sha256;
}

export async function readBack(repo, sha256) {
  return (await handoff.cat(await repo.connect(), { sha256 })).content.toString();
}

/** The text of every object in the repository, whether or not a ref reaches it. */
export function everyObject(repo) {
  return repo.git('cat-file', '--batch-all-objects', '--batch');
}

/** The text of every object that a ref reaches. */
export function reachable(repo) {
  return repo.git('cat-file', '--batch', { input: repo.git('rev-list', '--all', '--objects', '--no-object-names') });
}

export function reportPath(digest, suffix = '') {
  return `${digest.slice(0, 2)}/${digest.slice(2, 4)}/${digest}${suffix}`;
}

/** Commits files to a repository's reports ref with stock git, as anyone who can push could. */
export function overwriteReports(repo, files) {
  const git = repo.withEnv({ GIT_INDEX_FILE: `${repo.box.path}/scratch-index` });
  git.git('read-tree', 'refs/handoff/reports');
  for (const [path, input] of Object.entries(files))
    git.git(
      'update-index',
      '--add',
      '--cacheinfo',
      `100644,${git.git('hash-object', '-w', '--stdin', { input })},${path}`,
    );
  const commit = git.git('commit-tree', '-m', 'Change', '-p', 'refs/handoff/reports', git.git('write-tree'));
  git.git('update-ref', 'refs/handoff/reports', commit);
}
