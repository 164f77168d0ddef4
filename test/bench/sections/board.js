// The board in a browser: its first view, a search and a long diff, and the time to export it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchBrowser } from '../../host/browser.js';
import { footprint, git, handoff, median, PROGRAM, report } from '../measure.js';
import { copyOfStore } from '../stores.js';

const ROUNDS = 5;
const DIFF_LINES = 20_000;

export default async function board({ size }) {
  const place = await copyOfStore(size);
  submitLongDiff(place);
  const browser = await launchBrowser();
  try {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await withNewServer(place, browser, measure));
    const row = (work, field, limit) => {
      const all = rounds.map((round) => round[field]);
      report(work, median(all) / 1000, ' s', { limit, detail: `at most ${Math.round(Math.max(...all))} ms` });
    };
    row(`The live board's first view, with ${size} tasks`, 'firstView', 1);
    row('Its first search, two seconds later', 'firstSearch', 0.3);
    row('A search just after a write', 'laterSearch', 0.3);
    row(`Its longest freeze on a diff of ${DIFF_LINES} lines`, 'freeze');
  } finally {
    await browser.close();
  }

  const small = await copyOfStore(2000);
  handoff(small, ['status']);
  const { ms } = footprint(small, ['board', '--html', 'board.html']);
  report('`board --html` for 2,000 tasks', ms / 1000, ' s', { limit: 3 });
}

function submitLongDiff(place) {
  git(place, 'switch', '-qc', 'long');
  const lines = Array.from({ length: DIFF_LINES }, (_, at) => `export const value${at} = compute(${at}, 'text');\n`);
  writeFileSync(join(place.cwd, 'long.js'), lines.join(''));
  git(place, 'add', '.');
  git(place, 'commit', '-qm', 'Add a long file');
  handoff(place, ['add', 'Add a long file', '--id', 'long', '--claim', '--as', 'worker']);
  handoff(place, ['submit', 'long', '--as', 'worker']);
}

async function withNewServer(place, browser, use) {
  const server = spawn(process.execPath, [PROGRAM, 'board', '--serve'], place);
  const url = String(await once(server.stdout, 'data')).trim();
  const page = await browser.newPage();
  try {
    return await use(page, url, place);
  } finally {
    await page.close();
    server.kill('SIGINT');
    await once(server, 'close');
  }
}

async function measure(page, url, place) {
  await page.goto(url, { waitUntil: 'commit' });
  const firstView = await page.evaluate(whenDrawn, '.figures');
  await page.waitForTimeout(2000);
  const firstSearch = await timeSearch(page, 'login cache');
  handoff(place, ['add', 'One more']);
  const laterSearch = await timeSearch(page, 'more one');

  await page.goto(`${url}#/review/long`);
  await page.getByRole('button', { name: 'Show it' }).waitFor();
  return { firstView, firstSearch, laterSearch, freeze: await page.evaluate(longestFreeze, DIFF_LINES) };
}

async function timeSearch(page, words) {
  const start = await page.evaluate((text) => {
    const box = document.querySelector('#search');
    const now = performance.now();
    box.value = text;
    box.dispatchEvent(new Event('input'));
    return now;
  }, words);
  return (await page.evaluate(whenDrawn, '.listing[aria-busy=false] .row')) - start;
}

/** In the page: its clock at the end of the first frame that has the element. */
async function whenDrawn(selector) {
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(selector));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

/** In the page: the longest time between two frames, while the diff opens and is then scrolled from end to end. */
async function longestFreeze(lines) {
  let longest = 0;
  let last = performance.now();
  const frame = async () => {
    await new Promise(requestAnimationFrame);
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  document.querySelector('.instead button').click();
  const added = document.getElementsByTagName('ins');
  while (added.length < lines) await frame();
  for (let step = 1; step <= 20; step++) {
    scrollTo(0, (document.body.scrollHeight * step) / 20);
    await frame();
    await frame();
  }
  return longest;
}
