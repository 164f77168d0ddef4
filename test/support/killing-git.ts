// With HANDOFF_TEST_EVERY_STEP=1, the run is killed before every git process, and not only before those that move a ref.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STEPS = process.env.HANDOFF_TEST_EVERY_STEP ? '*' : '*" update-ref "*|*" push "*';

/** A git that, once the file `armed` holds a run's process id, kills the run in place of its step of that number. */
export function withKillingGit(p, step) {
  const bin = join(p.folder, 'bin');
  mkdirSync(bin, { recursive: true });
  const script = `#!/bin/sh
if test -e '${p.folder}/armed'; then case " $* " in ${STEPS})
  echo "$*" >> '${p.folder}/steps'
  if test $(wc -l < '${p.folder}/steps') -ge ${step}; then kill -KILL $(cat '${p.folder}/armed'); touch '${p.folder}/killed'; exit 1; fi
esac; fi
exec '${execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()}' "$@"
`;
  writeFileSync(join(bin, 'git'), script);
  chmodSync(join(bin, 'git'), 0o755);
  return p.repo.withEnv({ PATH: `${bin}:${p.repo.env.PATH}` });
}
