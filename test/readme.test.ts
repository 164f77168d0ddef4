import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, sandbox } from './support/sandbox.js';

const readme = readFileSync(join(PROJECT, 'README.md'), 'utf8');
const pages = readdirSync(join(PROJECT, 'docs')).map((name) => `docs/${name}`);

const STATUSES = { fails: 1, asks: 1, refused: 3 };
const PLAN = {
  title: 'Total a cart',
  context: 'Prices are in cents.',
  acceptance: ['An empty cart totals 0'],
  tasks: [
    { id: 'total', title: 'Sum the prices', body: 'Export total(prices).', after: [] },
    { id: 'checkout', title: 'Show the total at the checkout', body: 'It replaces the subtotal.', after: ['total'] },
  ],
};
/** Its second task takes a test away, so that waits for a review. */
const AGENT = `case $GIT_HANDOFF_ROLE$GIT_HANDOFF_TASK in
  planner*) echo '${JSON.stringify(PLAN)}' ;;
  validator*) echo '{"gaps": []}' ;;
  *total) echo sum > total.txt ;;
  *checkout) echo show > checkout.txt; rm test/subtotal.test.js ;;
esac
echo 'Cost: $1.25' >&2`;

function stepsIn(text) {
  const sessions = [...text.matchAll(/```console\n(.*?)```/gs)].map(([, session]) => session).join('');
  const steps = sessions.split(/^\$ /m).slice(1);
  expect(steps.length).toBeGreaterThan(4);
  return steps.map((step) => step.split('\n'));
}

async function play(place, [command, ...shown], folder = '.') {
  const { status, stdout } = await place.exec('sh', ['-c', `exec 2>&1; cd ${folder}; ${command}`]);
  expect(status, `${command}\n${stdout}`).toBe(STATUSES[/# (\w+)/.exec(command)?.[1]] ?? 0);
  expect(stdout).toContain(shown.join('\n'));
}

function shop(auth) {
  const repo = sandbox().repo();
  repo.write('package.json', '{"scripts": {"test": "grep -q fixed auth.ts"}}');
  repo.write('auth.ts', auth);
  repo.write('test/subtotal.test.js', "test('the subtotal', () => expect(subtotal([])).toBe(0));\n");
  repo.write('.gitignore', 'node_modules\n');
  repo.write('agent.sh', AGENT);
  repo.commit();
  return repo;
}

const [planning, handing] = readme.split('## Hand over a task');

test("the README's night runs, prints what it shows, and ends in a met goal", async () => {
  const repo = shop('fixed\n');
  repo.git('config', 'handoff.runner.claude.command', 'sh agent.sh');
  for (const step of stepsIn(planning)) await play(repo, step);
  expect((await repo.ok('run')).landed).toContain('checkout');
  expect((await repo.ok('show', 'cart')).task.state).toBe('done');
});

test("the README's handoff runs, and prints what it shows", async () => {
  const repo = shop('broken\n');
  await repo.run('init');
  repo.git('switch', '-qc', 'login');
  for (const step of stepsIn(handing)) {
    if (step[0].includes('after the fix')) repo.write('auth.ts', 'fixed\n');
    await play(repo, step);
  }
});

test('the tutorial runs, and prints what it shows', async () => {
  const place = sandbox().folder('tutorial');
  let folder = '.';
  for (const step of stepsIn(readFileSync(join(PROJECT, 'docs/tutorial.md'), 'utf8'))) {
    await play(place, step, folder);
    folder = /^cd (.*)/.exec(step[0])?.[1] ?? folder;
  }
});

test('the README lists every page, and no page has a dead link', () => {
  expect(pages.filter((page) => !readme.includes(`(${page})`))).toEqual([]);
  const dead = ['README.md', ...pages.filter((page) => page.endsWith('.md'))].flatMap((page) => {
    const prose = readFileSync(join(PROJECT, page), 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
    const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    return targets
      .filter((target) => !existsSync(join(PROJECT, dirname(page), target)))
      .map((target) => `${page}: ${target}`);
  });
  expect(dead).toEqual([]);
});
