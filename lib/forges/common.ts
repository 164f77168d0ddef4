// What the hosts' descriptors have in common.
import { z } from 'zod';
import { sha256 } from '../signing/canonical.js';
import type { Check, CheckState, Obstacle } from './forge.js';

/** A commit's id from a host is given to git, so nothing else may pass for one. */
export const COMMIT = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);
/** Hosts say "none" with null, an empty string or no field. */
export const COMMIT_IF_ANY = z
  .union([COMMIT, z.literal('')])
  .nullish()
  .transform((id) => id || null);
export const TEXT = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** For a host whose repositories are `owner/name`, perhaps below a path at which the host itself is served. */
export function splitPage(page: URL): { root: string; owner: string; name: string } {
  const segments = page.pathname.split('/');
  const [owner = '', name = ''] = segments.slice(-2);
  return { root: page.origin + segments.slice(0, -2).join('/'), owner, name };
}

/** A branch's name as part of a path, with its slashes kept. */
export function branchPath(branch: string): string {
  return branch.split('/').map(encodeURIComponent).join('/');
}

export function overallState(checks: Pick<Check, 'state'>[]): CheckState | null {
  const worstFirst = ['failed', 'pending', 'passed'] as const;
  return worstFirst.find((state) => checks.some((check) => check.state === state)) ?? null;
}

/** The obstacles that hold, in the order given. */
export function obstacles(ci: CheckState | null, facts: Partial<Record<Obstacle, boolean>>): Obstacle[] {
  const all = { ...facts, 'ci-failed': ci === 'failed', 'ci-running': ci === 'pending' || facts['ci-running'] };
  return (Object.keys(all) as Obstacle[]).filter((obstacle) => all[obstacle]);
}

export function versionOf(...facts: unknown[]): string {
  return sha256(JSON.stringify(facts)).slice(-16);
}

/** The phrases whose condition holds, each once. */
export function phrases(...entries: [holds: unknown, phrase: string][]): string[] {
  return [...new Set(entries.filter(([holds]) => holds).map(([, phrase]) => phrase))];
}

export function approvalsPhrase(count: number): [unknown, string] {
  return [count > 0, `${count} ${count === 1 ? 'approval' : 'approvals'}`];
}

export function checkPhrases(names: string[]): [unknown, string][] {
  return names.map((name) => [true, `the check '${name}'`]);
}

/** Remembers an answer, but not a failure. */
export function once<T>(ask: () => Promise<T>): () => Promise<T> {
  let answer: T | undefined;
  return async () => {
    answer ??= await ask();
    return answer;
  };
}

/** For a host that can only be asked about one pull request at a time. */
export async function lookAtEach<T>(
  numbers: number[],
  look: (number: number) => Promise<T | null>,
): Promise<Map<number, T>> {
  const found = new Map<number, T>();
  for (const number of new Set(numbers)) {
    const seen = await look(number);
    if (seen) found.set(number, seen);
  }
  return found;
}
