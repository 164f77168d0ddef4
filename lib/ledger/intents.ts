// An intent is saved before any effect outside the local ledger. If the process dies, it is all that says what to look for.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { ifPresent, ignoring, savePrivateFile } from '../files.js';
import type { Intent } from '../generated/types.js';
import { validate } from '../generated/validators/stored/intent.js';
import type { Repository } from '../git/repository.js';
import { assertShape, parseJson } from '../shapes.js';
import { digestOf } from '../signing/canonical.js';
import { privatePath } from './context.js';

type Shelf = 'open' | 'settled';

export function saveIntent(repository: Repository, intent: Omit<Intent, 'format' | 'state'>): Intent {
  const saved: Intent = { format: 1, state: 'open', ...intent };
  savePrivateFile(pathOf(repository, 'open', saved), JSON.stringify(saved));
  return saved;
}

export function settleIntent(repository: Repository, intent: Intent, state: 'happened' | 'did-not-happen'): void {
  savePrivateFile(pathOf(repository, 'settled', intent), JSON.stringify({ ...intent, state }));
  dropIntent(repository, intent);
}

/** For an intent that leaves nothing to ask: the ledger has its receipt, or another attempt takes its place. */
export function dropIntent(repository: Repository, intent: Intent): void {
  // One that cannot be removed is judged again later, which does no harm.
  ignoring([], () => rmSync(pathOf(repository, intent.state === 'open' ? 'open' : 'settled', intent)));
}

/** Oldest first. */
export function listIntents(repository: Repository, shelf: Shelf): Intent[] {
  const names = ifPresent(() => readdirSync(privatePath(repository, 'intents', shelf))) ?? [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const path = privatePath(repository, 'intents', shelf, name);
      const text = ifPresent(() => readFileSync(path, 'utf8'));
      return text === undefined ? [] : [assertShape(validate, parseJson(text, path), path)];
    })
    .sort((one, other) => (one.time < other.time ? -1 : 1));
}

function pathOf(repository: Repository, shelf: Shelf, { key, agent, operation, effect }: Intent): string {
  return privatePath(repository, 'intents', shelf, `${digestOf([key, agent, operation, effect]).slice(0, 32)}.json`);
}
