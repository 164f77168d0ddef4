import { afterAll, beforeAll, expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { HOSTILE, workOnLogin, workWithHostileText } from '../support/review.js';
import { sandbox } from '../support/sandbox.js';
import { launchBrowser, openPage, screenshot } from './browser.js';
import { startGitea } from './gitea.js';

const box = sandbox(afterAll);
let [gitea, browser] = [];

beforeAll(async () => {
  gitea = await startGitea();
  browser = await launchBrowser();
});
afterAll(() => Promise.all([browser?.close(), gitea?.stop()]));

async function hosted(name) {
  const { path, webUrl, cloneUrl } = await gitea.createRepository(name);
  const repo = box.repo(name);
  repo.git('remote', 'add', 'origin', cloneUrl);
  repo.git('push', '-q', '-u', 'origin', 'main');
  repo.git('config', 'handoff.boardUrl', `${webUrl}/src/commit/{commit}`);
  await handoff.init(await repo.connect(), { remote: 'origin', reports: 'plain' });
  const { page } = await openPage(browser, gitea.url, { viewport: { width: 1280, height: 900 } });
  const content = page.locator('.file-view');
  const follow = async (name) => {
    await content.getByRole('link', { name }).first().click();
    await page.waitForLoadState();
  };
  return { repo, path, webUrl, page, content, follow };
}

test('a reviewer with only a browser reads the ledger by its commit, and the published branch', async () => {
  const { repo, webUrl, page, content, follow } = await hosted('shop');
  const { failed } = await workOnLogin(repo);
  await repo.ok('sync');

  await page.goto((await repo.ok('status')).boardUrl);
  expect(await content.innerText()).toMatch(/logout\s+Clear the session on logout\s+codex/);
  await screenshot(page, 'gitea-ledger-board');
  await follow('login');
  expect(await content.innerText()).toMatch(/exit 1\s+claude.*exit 0\s+codex.*Fall back to the home page/s);
  await screenshot(page, 'gitea-ledger-task');
  await follow(failed.envelope.slice(0, 12));
  expect(await content.innerText()).toContain(failed.sha256);

  await repo.ok('publish', '--push');
  await page.goto(`${webUrl}/src/branch/handoff-board`);
  await content.frameLocator('iframe').getByText('Log failed sign-ins').waitFor();
  await screenshot(page, 'gitea-published-board');
  await follow('login');
  await follow(failed.sha256.slice(0, 12));
  expect(await content.innerText()).toContain('fail: empty returnTo');
  await page.goBack();
  await follow('← Board');
  await follow('Tasks 1 to 7');
  expect(await content.innerText()).toContain('Launch the new sign-in');
});

test('hostile text makes no link, image or mention, and closes no issue', async () => {
  const { repo, path, webUrl, page, content, follow } = await hosted('hostile');
  await gitea.api('POST', `/repos/${path}/issues`, { title: 'Stays open' });
  await workWithHostileText(repo, `Fixes #1 @${gitea.user}\n${HOSTILE}`);
  await repo.ok('publish', '--push');
  const intruders = (within) =>
    within
      .locator('img, script, .mention, .ref-issue, .emoji, .katex, a[href*="EVIL"], a[href*="example.com"]')
      .count();

  await page.goto(`${webUrl}/src/branch/handoff-board`);
  await content.frameLocator('iframe').getByText('<script>').first().waitFor();
  expect(await intruders(content)).toBe(0);
  await follow('hostile');
  await screenshot(page, 'gitea-hostile-task');
  expect(await content.locator('h1').count()).toBe(1);
  expect(await content.locator('h1').innerText()).toContain('<script>window.EVIL=1</script><img src=x');
  expect(await intruders(content)).toBe(0);

  const { markdown } = await repo.ok('summary', 'HEAD');
  const { number } = await gitea.api('POST', `/repos/${path}/issues`, { title: 'Summary', body: markdown });
  await page.goto(`${webUrl}/issues/${number}`);
  const comment = page.locator('.render-content').first();
  expect(await comment.innerText()).toContain(`Fixes #1 @${gitea.user}`);
  expect(await intruders(comment)).toBe(0);

  // Gitea acts on the messages of pushed commits in order, so once the last has closed its issue, all were read.
  repo.git('checkout', '-q', '--detach', 'refs/handoff/ledger');
  repo.commit(`Fixes #${number}`);
  repo.git('push', '-q', '--no-verify', '--force', 'origin', 'HEAD:refs/heads/main');
  const issue = (index) => gitea.api('GET', `/repos/${path}/issues/${index}`);
  await expect.poll(() => issue(number), { timeout: 120_000, interval: 500 }).toMatchObject({ state: 'closed' });
  expect(await issue(1)).toMatchObject({ state: 'open' });
});
