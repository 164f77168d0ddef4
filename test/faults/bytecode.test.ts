import { cpSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, sandbox } from '../support/sandbox.js';

const OFFSETS = 60;

/** A block of zeros at even steps through the file, one flipped bit at each end, and files of the wrong length or kind. */
function damagedCopiesOf(sound, other) {
  const zeroed = Array.from({ length: OFFSETS }, (_, step) => {
    const start = Math.floor((sound.length * step) / OFFSETS);
    return Buffer.from(sound).fill(0, start, Math.min(sound.length, start + 512));
  });
  const flipped = [0, sound.length - 1].map((at) => sound.map((byte, index) => (index === at ? byte ^ 1 : byte)));
  return [...zeroed, ...flipped, Buffer.alloc(0), sound.subarray(0, sound.length >> 1), other];
}

test('damaged bytecode changes nothing that a command does, and is made anew', async () => {
  const place = sandbox().folder('installed');
  for (const path of ['bin/git-handoff', 'bin/package.json', 'dist/cli'])
    cpSync(join(PROJECT, path), join(place.path, path), { recursive: true });
  const help = async () => {
    const { status, stdout, stderr } = await place.exec(process.execPath, ['bin/git-handoff', 'list', '-h']);
    return { status, stdout, stderr };
  };
  const expected = await help();
  expect(expected).toMatchObject({ status: 0, stdout: expect.stringContaining('git handoff list') });

  const cache = join(place.path, 'dist/.cache', `${process.version}-${process.arch}`, 'list');
  const fileOf = (chunk) =>
    join(
      cache,
      readdirSync(cache).find((name) => name.startsWith(chunk)),
    );
  const main = fileOf('main.js');
  const { ino } = statSync(main);
  expect([await help(), statSync(main).ino]).toEqual([expected, ino]);

  // Old bytecode is saved again, and that of an earlier build then goes.
  writeFileSync(join(cache, 'chunk-GONE.js_1_1'), '');
  utimesSync(main, 0, 0);
  expect(await help()).toEqual(expected);
  expect(statSync(main).mtimeMs).toBeGreaterThan(0);
  expect(readdirSync(cache)).not.toContain('chunk-GONE.js_1_1');

  for (const damaged of damagedCopiesOf(readFileSync(main), readFileSync(fileOf('chunk')))) {
    writeFileSync(main, damaged);
    expect(await help()).toEqual(expected);
    expect(readFileSync(main).equals(damaged)).toBe(false);
  }
});
