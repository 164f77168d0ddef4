import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { POLICY_SETTINGS, SETTINGS } from '../../lib/cli/manual/settings.js';
import { PROJECT } from '../support/sandbox.js';

const read = (path) => readFileSync(join(PROJECT, 'lib', path), 'utf8');
const captured = (text, pattern) => [...text.matchAll(pattern)].map(([, key]) => key);
// git ignores the case of a key, and the code spells some in lower case.
const distinct = (keys) => [...new Set(keys.map((key) => key.toLowerCase()))].sort();

test('the reference names every setting that the program reads, and no other', () => {
  const sources = readdirSync(join(PROJECT, 'lib'), { recursive: true }).filter(
    (path) => path.endsWith('.ts') && !/^(generated|cli.manual)\b/.test(path),
  );
  const plain = sources.flatMap((path) => captured(read(path), /'(handoff\.[a-z]+)'/gi));
  const ofRunners = captured(read('agents/runners/choose.ts'), /\b(?:setting|words|isOn|list)\('(\w+)'/g);

  expect(distinct([...SETTINGS, ...POLICY_SETTINGS].map(([key]) => key))).toEqual(
    distinct([...plain, ...ofRunners.map((key) => `handoff.runner.NAME.${key}`)]),
  );
});
