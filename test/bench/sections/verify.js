// Reading the whole ledger, and what it takes on disk.
import { generateKeyPairSync, randomBytes, sign, verify } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { elapsed, footprint, git, median, report } from '../measure.js';
import { copyOfStore, LARGEST_WITH_SINGLE_COMMITS } from '../stores.js';

const SAMPLE = 10_000;

export default async function verifySection({ sizes }) {
  for (const tasks of sizes) {
    const place = await copyOfStore(tasks);
    git(place, 'update-ref', '-d', 'refs/handoff-local/checkpoint');
    const envelopes = 5 * tasks + 1;
    const commits = Number(git(place, 'rev-list', '--count', 'refs/handoff/ledger'));
    const rounds = [];
    while (rounds.length < (tasks > LARGEST_WITH_SINGLE_COMMITS ? 1 : 3)) {
      const bare = await bareChecks();
      const whole = footprint(place, ['verify']);
      rmSync(join(place.cwd, '.git/handoff/cache'), { recursive: true });
      rounds.push({ ...bare, whole: whole.ms, first: footprint(place, ['show', 't5']).ms, megabytes: whole.megabytes });
    }
    const usual = (field) => median(rounds.map((round) => round[field]));
    const [serial, parallel] = ['serial', 'parallel'].map((how) => (envelopes + commits) * usual(how));
    for (const [work, ms] of [
      ['`verify`', usual('whole')],
      ['First read with no cache', usual('first')],
    ]) {
      report(`${work} at ${tasks} tasks, against the bare signature checks`, ms / serial, '×', {
        limit: 2,
        detail: `${(ms / 1000).toFixed(1)} s for ${commits} commits; ${(ms / parallel).toFixed(1)}× the checks on all cores`,
      });
    }
    report(`Memory of \`verify\` at ${tasks} tasks`, usual('megabytes'), ' MB', { limit: 1000 });
    if (tasks > LARGEST_WITH_SINGLE_COMMITS) continue;
    const bytes = Number(git(place, 'rev-list', '--objects', '--disk-usage', 'refs/handoff/ledger'));
    report(`Packed size of an envelope at ${tasks} tasks`, bytes / envelopes / 1000, ' kB', {
      limit: 2,
      detail: 'with its commit, trees and pages',
    });
  }
}

/** The milliseconds of one Ed25519 check by node:crypto, with nothing to parse: on one thread, and on its thread pool. */
async function bareChecks() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const message = randomBytes(100);
  const args = [null, message, publicKey, sign(null, message, privateKey)];
  const repeat = (check) => Array.from({ length: SAMPLE }, () => check(...args));
  const serial = elapsed(() => repeat(verify));
  const start = performance.now();
  await Promise.all(repeat(promisify(verify)));
  return { serial: serial / SAMPLE, parallel: (performance.now() - start) / SAMPLE };
}
