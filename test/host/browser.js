// The system's Chromium, driven by playwright-core, with nothing that calls out.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Install Chromium, and put 'chromium' on PATH or set CHROMIUM to the program.");
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath, args });
}

/** A page that may load only addresses that start with `allowed`. Anything else, and any error, lands in `troubles`. */
export async function openPage(browser, allowed, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const troubles = [];
  page.setDefaultTimeout(120_000);
  page.on('pageerror', (error) => troubles.push(error.message));
  await page.route(
    (url) => !url.href.startsWith(allowed),
    (route) => {
      troubles.push(route.request().url());
      return route.abort();
    },
  );
  return { page, troubles };
}

/** Saves a picture for a person to look at, if SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}
