// Large reports, of text that the secret check must read to its end.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { footprint, handoff, report, timeInTurns } from '../measure.js';
import { newRepository } from '../stores.js';

const MiB = 1024 * 1024;

export default function capture() {
  const place = newRepository('capture');
  handoff(place, ['init']);
  handoff(place, ['add', 'Print a lot', '--claim']);
  const printing = (bytes, round) => {
    const path = join(place.env.HOME, `output-${bytes}-${round}`);
    const lines = Array.from(
      { length: bytes / 64 },
      (_, index) =>
        `ok ${index} - test/unit/module-${round}-${index % 977}.test.ts handles case ${index * 7919} (${index % 90} ms)\n`,
    );
    writeFileSync(path, Buffer.from(lines.join('')).subarray(0, bytes));
    return ['capture', '--', 'cat', path];
  };
  const rounds = [0, 1, 2, 3].map((round) => ({ large: printing(8 * MiB, round), none: printing(0, round) }));
  const ms = timeInTurns(
    { large: (round) => handoff(place, rounds[round].large), none: (round) => handoff(place, rounds[round].none) },
    3,
  );
  report('What 8 MiB of output adds to `capture`', (ms.large - ms.none) / 1000, ' s', {
    limit: 2,
    detail: `the whole command takes ${Math.round(ms.large)} ms`,
  });
  report('Memory of `capture` with 64 MiB of output', footprint(place, printing(64 * MiB, 0)).megabytes, ' MB', {
    limit: 400,
  });
}
