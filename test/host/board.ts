// What the tests of the board in a browser share.
import axe from 'axe-core';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser, screenshot } from './browser.js';

export const PHONE = { viewport: { width: 390, height: 800 } };

/** Starts one browser for a file's tests, and returns the function that opens a tab in a profile of its own. */
export function browserForFile() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
    return () => browser.close();
  });
  return async function open(url, options = {}) {
    const profile = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    const own = url.startsWith('file:') ? url.split('#')[0] : new URL(url).origin;
    const troubles = [];
    profile.setDefaultTimeout(120_000);
    profile.on('weberror', (thrown) => troubles.push(thrown.error().stack));
    profile.on('request', (request) => request.url().startsWith(own) || troubles.push(request.url()));
    // A refused or failed request is the page's to handle. Anything else, such as a breach of its policy, is a fault.
    profile.on('console', (message) => /^Failed to load/.test(message.text()) || troubles.push(message.text()));
    onTestFinished(async () => {
      await profile.close();
      expect(troubles).toEqual([]);
    });
    const page = await profile.newPage();
    await page.goto(url);
    return page;
  };
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const panel = (page, name) => page.getByRole('region', { name, exact: true });
export const names = (within) => within.locator('a.row .name').allTextContents();

/** Waits until the text is shown. */
export const sees = (within, text) => within.getByText(text).first().waitFor();

export const isOff = (control) => control.getAttribute('aria-disabled').then((value) => value === 'true');

export async function restOn(page, target) {
  const box = await target.boundingBox();
  const point = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(...point);
  return { box, click: () => page.mouse.click(...point) };
}

/** Holds back the requests that match, until the function that it returns is called. */
export async function delay(page, pattern) {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route(pattern, (route) => held.then(() => route.continue()));
  return release;
}

/** Goes to a view by its address, and waits until all of it has loaded. */
export async function visit(page, address, title) {
  await page.evaluate((hash) => {
    location.hash = hash;
  }, `#/${address}`);
  await expect.poll(() => page.title(), { timeout: 120_000 }).toMatch(title);
  await expect.poll(() => page.locator('.loading, .lines > div:empty').count(), { timeout: 120_000 }).toBe(0);
}

/** The view fits a desk in light and a phone in dark, and axe finds no serious fault in either. */
export async function expectSound(page, name) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const [width, colorScheme] of [
    [390, 'dark'],
    [1280, 'light'],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ['violations'] });
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
    });
    const overflow = await page.evaluate(() => Math.max(0, document.documentElement.scrollWidth - innerWidth));
    expect({ name, width, found, overflow }).toEqual({ name, width, found: [], overflow: 0 });
    await screenshot(page, `${name}-${width}`);
  }
}
