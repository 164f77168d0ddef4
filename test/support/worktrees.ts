import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as handoff from '../../lib/index.js';
import { Place, store } from './sandbox.js';

/** A store in which claude holds the task 'login'. */
export async function claimedTask(fields = {}) {
  const repo = await store();
  const claude = await repo.connect('claude');
  await handoff.add(claude, { title: 'Fix the login', id: 'login', claim: true, ...fields });
  return { repo, claude };
}

export function placeAt(place, path) {
  return new Place(place.box, path, place.env);
}

export function writeHook(repo, name, script) {
  return repo.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
}

/** What a move makes outside the ledger. */
export function surroundings(repo) {
  return {
    branches: repo.git('for-each-ref', 'refs/heads'),
    worktrees: repo.git('worktree', 'list', '--porcelain'),
    folders: readdirSync(join(repo.path, '..')),
  };
}
