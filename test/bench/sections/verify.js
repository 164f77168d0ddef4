// Reading the whole ledger, and what it takes on disk.
import { generateKeyPairSync, randomBytes, sign, verify } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { elapsed, footprint, git, median, report } from '../measure.js';
import { copyOfStore, LARGEST_WITH_SINGLE_COMMITS } from '../stores.js';

export default async function verifySection({ sizes }) {
  for (const tasks of sizes) {
    const place = await copyOfStore(tasks);
    const envelopes = 5 * tasks + 1;
    const signatures = envelopes + Number(git(place, 'rev-list', '--count', 'refs/handoff/ledger'));
    const row = (work, { ms }) => {
      const bareMs = signatures * bareCheckMs();
      const detail = `${(ms / 1000).toFixed(1)} s against ${(bareMs / 1000).toFixed(1)} s for ${signatures} signatures`;
      report(`${work} at ${tasks} tasks, against the bare signature checks`, ms / bareMs, '×', { limit: 2, detail });
    };
    const whole = footprint(place, ['verify']);
    row('`verify`', whole);
    rmSync(join(place.cwd, '.git/handoff/cache'), { recursive: true });
    row('First read with no cache', footprint(place, ['show', 't5']));
    report(`Memory of \`verify\` at ${tasks} tasks`, whole.megabytes, ' MB', { limit: 1000 });
    if (tasks > LARGEST_WITH_SINGLE_COMMITS) continue;
    const bytes = Number(git(place, 'rev-list', '--objects', '--disk-usage', 'refs/handoff/ledger'));
    report(`Packed size of an envelope at ${tasks} tasks`, bytes / envelopes / 1000, ' kB', {
      limit: 2,
      detail: 'with its commit, trees and pages',
    });
  }
}

/** One Ed25519 check by node:crypto, on one thread, with the key ready and nothing to parse. */
function bareCheckMs() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const message = randomBytes(100);
  const signature = sign(null, message, privateKey);
  const thousand = () => Array.from({ length: 1000 }, () => verify(null, message, publicKey, signature));
  return median(Array.from({ length: 7 }, () => elapsed(thousand))) / 1000;
}
