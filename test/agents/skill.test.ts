import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commands } from '../../lib/generated/commands.js';
import { HOOK_FILES } from '../../lib/generated/hooks.js';
import { PROJECT } from '../support/sandbox.js';

const skill = HOOK_FILES['skill/SKILL.md'];
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const flagsOf = async (verb) => Object.keys((await commands.get(verb)()).default.flags ?? {});

test('the skill is short, has frontmatter and names no machine path', () => {
  expect(skill.trimEnd().split('\n').length).toBeLessThanOrEqual(85);
  expect(skill).toMatch(/^---\nname: handoff\ndescription: [^\n]{1,1024}\n(.+\n)*?---\n/);
  expect(skill).not.toMatch(/[\s`](~\/|\/(?!handoff\b)\w|[A-Z]:\\)/);
});

test('every command and flag that it names exists', async () => {
  const lines = matches(skill, /`git handoff ([^`]+)`/g);
  expect(lines.length).toBeGreaterThan(20);
  for (const line of lines) {
    const [verb] = line.split(' ');
    expect([...commands.keys()]).toContain(verb);
    expect(await flagsOf(verb), line).toEqual(expect.arrayContaining(matches(line, /--([a-z-]+)/g)));
  }
  const lone = matches(skill, /`--([a-z-]+)/g);
  expect([...(await flagsOf('yield')), ...(await flagsOf('block')), ...(await flagsOf('resume'))]).toEqual(
    expect.arrayContaining(lone),
  );
});

test('every envelope type that it names exists', () => {
  const stored = ['task', 'handoff', 'evidence'].map((kind) =>
    readFileSync(join(PROJECT, `schemas/stored/${kind}-statements.json`), 'utf8'),
  );
  const named = matches(skill, /^\| `git handoff [^|]+\| `(\w+)` \|/gm);
  expect(named).toHaveLength(14);
  expect(matches(stored.join(''), /"type": \{\s*"const": "([\w-]+)"/g)).toEqual(expect.arrayContaining(named));
});

test("Codex's rule names only real verbs, and none that can run a command", async () => {
  const verbs = matches(/"handoff", \[([^\]]+)/.exec(HOOK_FILES['codex/handoff.rules'])[1], /"(\w+)"/g);
  expect(verbs).toContain('resume');
  const known = [...commands.keys()];
  for (const verb of verbs) {
    const names = known.filter((name) => name.split(' ')[0] === verb);
    expect(names, verb).not.toEqual([]);
    for (const name of names) {
      const { trailing, flags } = (await commands.get(name)()).default;
      expect([trailing, flags?.start], name).toEqual([undefined, undefined]);
    }
  }
});
