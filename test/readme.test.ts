import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, sandbox } from './support/sandbox.js';

const readme = readFileSync(join(PROJECT, 'README.md'), 'utf8');
const pages = readdirSync(join(PROJECT, 'docs')).map((name) => `docs/${name}`);

test("the README's commands run, and print what it shows", async () => {
  const repo = sandbox().repo();
  repo.write('package.json', '{"scripts": {"test": "grep -q fixed auth.ts"}}');
  repo.write('auth.ts', 'broken\n');
  repo.commit();
  const sessions = [...readme.matchAll(/```console\n(.*?)```/gs)].map(([, text]) => text).join('');
  const steps = sessions.split(/^\$ /m).slice(1);
  expect(steps.length).toBeGreaterThan(10);
  for (const step of steps) {
    const [command, ...shown] = step.split('\n');
    if (command.includes('after the fix')) repo.write('auth.ts', 'fixed\n');
    const { status, stdout } = await repo.exec('sh', ['-c', `exec 2>&1; ${command}`]);
    expect(status, `${command}\n${stdout}`).toBe({ fails: 1, refused: 3 }[/# (\w+)/.exec(command)?.[1]] ?? 0);
    expect(stdout).toContain(shown.join('\n'));
  }
});

test('the README lists every page, and no page has a dead link', () => {
  expect(pages.filter((page) => !readme.includes(`(${page})`))).toEqual([]);
  const dead = ['README.md', ...pages].flatMap((page) => {
    const prose = readFileSync(join(PROJECT, page), 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
    const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    return targets
      .filter((target) => !existsSync(join(PROJECT, dirname(page), target)))
      .map((target) => `${page}: ${target}`);
  });
  expect(dead).toEqual([]);
});
