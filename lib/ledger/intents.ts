// An intent is saved before any effect outside the local ledger. If the process dies, it is all that says what to look for.
import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { HandoffError, unavailable } from '../errors.js';
import { ifPresent, ignoring, savePrivateFile } from '../files.js';
import type { Intent } from '../generated/types.js';
import { validate } from '../generated/validators/stored/intent.js';
import type { Repository } from '../git/repository.js';
import { assertShape, parseJson } from '../shapes.js';
import { digestOf } from '../signing/canonical.js';
import { privatePath } from './context.js';

type IntentState = 'open' | 'settled';

export function saveIntent(repository: Repository, intent: Omit<Intent, 'format' | 'state'>): Intent {
  const saved: Intent = { format: 1, state: 'open', ...intent };
  savePrivateFile(pathOf(repository, 'open', saved), JSON.stringify(saved));
  return saved;
}

export function settleIntent(repository: Repository, intent: Intent, state: 'happened' | 'did-not-happen'): void {
  savePrivateFile(pathOf(repository, 'settled', intent), JSON.stringify({ ...intent, state }));
  dropIntent(repository, intent);
}

/** Drops an intent whose outcome is no longer in doubt: the ledger has its receipt, or another attempt takes its place. */
export function dropIntent(repository: Repository, intent: Intent): void {
  // One that cannot be removed is judged again later, which does no harm.
  ignoring([], () => rmSync(pathOf(repository, intent.state === 'open' ? 'open' : 'settled', intent)));
}

/** Oldest first. A damaged intent could be about anything, so it is an error, unless the caller only tidies up. */
export function listIntents(repository: Repository, state: IntentState, { skipDamaged = false } = {}): Intent[] {
  const files = readIntentsIn(repository, state);
  const damaged = skipDamaged ? undefined : files.find(({ intent }) => !intent);
  if (damaged) {
    throw unavailable(
      'intent-damaged',
      `'${damaged.path}' is damaged, so the outcome of one operation cannot be told`,
      {
        hint: "run 'git handoff doctor --fix', which moves it away",
      },
    );
  }
  return files.flatMap(({ intent }) => intent ?? []).sort((one, other) => (one.time < other.time ? -1 : 1));
}

export function damagedIntents(repository: Repository): string[] {
  const files = [...readIntentsIn(repository, 'open'), ...readIntentsIn(repository, 'settled')];
  return files.filter(({ intent }) => !intent).map(({ path }) => path);
}

/** Moves a damaged intent to where only a person will read it, and returns that path. */
export function quarantineIntent(repository: Repository, path: string): string {
  const kept = privatePath(repository, 'intents', `${basename(path)}.damaged`);
  renameSync(path, kept);
  return kept;
}

/** A file's name is a digest of what identifies its intent and of its effect, and so serves as its checksum. */
function readIntentsIn(repository: Repository, state: IntentState): { path: string; intent: Intent | undefined }[] {
  const names = ifPresent(() => readdirSync(privatePath(repository, 'intents', state))) ?? [];
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const path = privatePath(repository, 'intents', state, name);
      const text = ifPresent(() => readFileSync(path, 'utf8'));
      if (text === undefined) return [];
      try {
        const intent = assertShape(validate, parseJson(text, path), path);
        return { path, intent: pathOf(repository, state, intent) === path ? intent : undefined };
      } catch (error) {
        if (!(error instanceof HandoffError)) throw error;
        return { path, intent: undefined };
      }
    });
}

function pathOf(repository: Repository, state: IntentState, { key, agent, operation, effect }: Intent): string {
  return privatePath(repository, 'intents', state, `${digestOf([key, agent, operation, effect]).slice(0, 32)}.json`);
}
