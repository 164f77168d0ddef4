import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { marked } from 'marked';
import { describe, expect, test } from 'vitest';
import { BLANK_DEFINITION } from '../../lib/actions/tasks/definition.js';
import * as handoff from '../../lib/index.js';
import { transact } from '../../lib/ledger/transaction.js';
import { boardUrlAt, boardUrlFrom } from '../../lib/views/board-url.js';
import { toMarkdown } from '../../lib/views/pages/markdown.js';
import { printable } from '../../lib/views/text.js';
import { dataIn } from '../support/live-board.js';
import { crawl, HOSTILE, pageOf, workOnLogin, workWithHostileText } from '../support/review.js';
import { sharedStore, store } from '../support/sandbox.js';
import { strangersCommit } from '../support/sharing.js';

const LEDGER = 'refs/handoff/ledger';
const markdownIt = new MarkdownIt({ html: true });
const CONTROL = /[^\P{Cc}\n\t]|\u202e/u;
const tagsOf = (html) => html.replace(/<\/?code>|<br>/g, '').match(/<[^>]*>/g);
const outsideCode = (html) => html.replace(/<code.*?<\/code>/gs, ' ');

describe('the pages in the ledger', () => {
  test('the board and a task’s page tell who did what, on which evidence', async () => {
    const repo = await store();
    const { uid, failed, passed } = await workOnLogin(repo);
    const sections = repo.git('show', `${LEDGER}:README.md`).split('\n## ').slice(1, 6);
    expect(sections.map((text) => [text.split('\n')[0], ...text.match(/(?<=\[`)\w+/g)])).toEqual([
      ['Claimed', 'logout'],
      ['Handed off or submitted', 'limits'],
      ['Blocked', 'sso'],
      ['Ready', 'docs'],
      ['Just finished', 'login'],
    ]);
    expect(sections[0]).toContain('| codex |');
    expect(sections[2]).toContain('Which provider do we support?');

    const page = repo.git('show', `${LEDGER}:${pageOf(uid)}`);
    for (const text of [
      '**Requires:** `sh test.sh`',
      'claude → codex',
      '- Fall back to the home page',
      '> The session',
    ])
      expect(page).toContain(text);
    expect(page).toMatch(
      new RegExp(`exit 1.*claude.*${failed.sha256.slice(0, 12)}.*\n.*exit 0.*codex.*${passed.sha256.slice(0, 12)}`),
    );
    // The parent is reached only if its children's pages link to it, and `audit` is linked from nowhere.
    expect(crawl(repo, LEDGER).filter((path) => /^tasks\/.*\.md$/.test(path))).toHaveLength(6);
    expect(repo.git('log', '--reverse', '--format=%an: %s', LEDGER).split('\n').slice(1, 7)).toEqual([
      'claude: add login: Fix the login redirect',
      'claude: claim login',
      'claude: capture login: sh test.sh: exit 1',
      'claude: note login: The session cookie is fine.',
      'claude: yield login: to codex: Handle the empty returnTo in auth.ts',
      'codex: resume login',
    ]);
  });

  test('a commit that failed verification is the first thing on a board', async () => {
    const repo = await store();
    repo.git('update-ref', LEDGER, strangersCommit(repo));
    const context = await repo.connect();
    await handoff.add(context, { title: 'One' });
    expect(repo.git('show', `${LEDGER}:README.md`)).toMatch(/^# Task board\n\n\*\*1 commit failed verification/);
    expect(dataIn((await handoff.boardPage(context)).page).morning.rejected).toHaveLength(1);
  });

  test('a parent’s page follows its children as they come and go', async () => {
    const repo = await store();
    const context = await repo.connect();
    const { task } = await handoff.add(context, { id: 'epic', title: 'Epic' });
    await handoff.add(context, { id: 'part', title: 'Part', parent: 'epic' });
    expect(repo.git('show', `${LEDGER}:${pageOf(task.uid)}`)).toContain('**Children:** [`part`]');
    await handoff.edit(context, { task: 'part', parent: null });
    expect(repo.git('show', `${LEDGER}:${pageOf(task.uid)}`)).not.toContain('Children');
  });

  test('pages stay small however many tasks and envelopes there are, and count the rest', async () => {
    const repo = await store();
    const context = await repo.connect();
    const write = (steps) => transact(context, { verb: 'add', request: {}, decide: () => steps });
    const definition = { ...BLANK_DEFINITION, title: 'x'.repeat(1000) };
    const { entries } = await write(
      Array(60).fill({ type: 'add', subject: null, preconditions: {}, body: { name: null, definition } }),
    );
    expect(repo.git('log', '-1', '--format=%s', LEDGER)).toBe('add 60 tasks');
    const note = (text) => ({ type: 'note', subject: entries[0].id, preconditions: {}, body: { text } });
    await write([...Array.from({ length: 80 }, (_, index) => note(`note ${index}.`)), note('y'.repeat(100_000))]);

    const [root, page] = ['README.md', pageOf(entries[0].id)].map((path) => repo.git('show', `${LEDGER}:${path}`));
    expect(root).toContain('And 45 more.');
    expect(root.length).toBeLessThan(5000);
    expect(page).toContain('the latest 50 of 82 envelopes');
    expect(page).toContain('And 96000 more characters');
    expect(page).not.toContain('note 30.');
    expect(page).toContain('note 31.');
    expect(page.length).toBeLessThan(20_000);
    expect(repo.git('show', `${LEDGER}:${pageOf(entries[59].id)}`)).toContain('**add**');
  });

  test('what was set aside is on the page and in the log, and status links to the pushed commit', async () => {
    const { a, b, remote } = await sharedStore();
    const [winner, loser] = [await a.connect('winner'), await b.connect('loser')];
    const { task } = await handoff.add(winner, { id: 'race', title: 'Race' });
    await handoff.sync(winner);
    await handoff.sync(loser);
    await handoff.claim(loser, { task: 'race', offline: true });
    await handoff.claim(winner, { task: 'race' });
    await handoff.sync(loser);
    expect(b.git('show', `${LEDGER}:${pageOf(task.uid)}`)).toMatch(
      /claimed\*\* by winner.*## Set aside.*claim.* by loser/s,
    );
    expect(b.git('log', '-1', '--format=%B', LEDGER)).toMatch(/^set aside: claim race.*\nno effect: /s);

    expect((await handoff.status(loser)).boardUrl).toBeNull();
    await handoff.note(loser, { task: 'race', text: 'Not pushed' });
    b.git('remote', 'set-url', 'origin', 'https://user:password@github.com/team/shop.git');
    expect((await handoff.status(loser)).boardUrl).toBe(
      `https://github.com/team/shop/tree/${remote.git('rev-parse', LEDGER)}`,
    );
  });
});

test.each([
  ['git@github.com:team/shop.git', 'https://github.com/team/shop/tree/C'],
  ['ssh://git@ssh.github.com:443/team/shop', 'https://github.com/team/shop/tree/C'],
  [
    'https://oauth2:p%40ss@gitlab.example.com:8443/a/b/c.git/?token=t#x',
    'https://gitlab.example.com:8443/a/b/c/-/tree/C',
  ],
  ['https://user:p@ss@codeberg.org/team/shop.git', 'https://codeberg.org/team/shop/src/commit/C'],
  ['git@bitbucket.org:team/shop.git', 'https://bitbucket.org/team/shop/src/C'],
  ['git@git.sr.ht:~team/shop', 'https://git.sr.ht/~team/shop/tree/C'],
  ['git@github.com-work:team/shop.git', null],
  ['https://example.com/github.com/shop.git', null],
  ['/srv/github.com/shop.git', null],
  ['C:\\shop', null],
])('the board of %s is at %s', (remote, url) => {
  expect(boardUrlAt(remote, 'C')).toBe(url);
});

test('a template for the board’s address loses its credentials', () => {
  expect(boardUrlFrom('https://user:password@example.com/shop?at={commit}', 'C')).toBe('https://example.com/shop?at=C');
});

describe('users’ text stays text', () => {
  test('no text changes the structure of a Markdown page, or loses a character, in either of two renderers', () => {
    const pieces = [
      ...'\\`*_~[]()<>|&#@$!-+=:/.1a \t\n\r\x1b\u00a0',
      '```',
      '&lt;',
      'http://a.b',
      'www.a.b',
      'a@b.cd',
      '---',
    ];
    const texts = fc
      .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 })
      .map((parts) => `${parts.join('')}z`);
    const page = (text) =>
      toMarkdown([
        { heading: text, level: 2 },
        { paragraph: [text, ' ', { link: 'x', label: { code: 'id' } }, ' ', { code: text }] },
        { items: [text, [{ strong: 'Name:' }, ' ', text]] },
        { columns: ['One', 'Two'], rows: [[text, { code: text }]] },
        { quote: `${text}\n${text}`.replace(/\n\s*\n/g, '\n').trimStart() },
        { verbatim: text, language: 'text' },
      ]);
    const visible = (text) => text.replace(/\\x0d|\s/g, '');
    const property = (text) => {
      for (const render of [(source) => markdownIt.render(source), (source) => marked.parse(source)]) {
        const html = render(page(text));
        expect(tagsOf(html)).toEqual(tagsOf(render(page('z'))));
        const shown = markdownIt.utils.unescapeAll(html.replace(/<[^>]*>/g, '').replaceAll('\\', '&#92;'));
        const own = visible(printable(text));
        expect(visible(shown)).toBe(`${own.repeat(2)}id${own.repeat(2)}Name:${own}OneTwo${own.repeat(5)}`);
      }
    };
    fc.assert(fc.property(texts, property), {
      numRuns: 300,
      seed: 1,
      examples: [['1. z'], ['-\n-z'], ['`|`z'], ['\\|z']],
    });
  });

  test('hostile text acts in no view', async () => {
    const repo = await store();
    const { agent, uid } = await workWithHostileText(repo);
    await handoff.publish(agent);
    const pages = [LEDGER, 'handoff-board'].flatMap((ref) =>
      ['README.md', pageOf(uid)].map((path) => repo.git('show', `${ref}:${path}`)),
    );
    for (const page of [...pages, (await handoff.summary(agent, { range: 'HEAD' })).markdown]) {
      const html = marked.parse(page);
      expect(html).toContain('&lt;script&gt;window.EVIL');
      expect(html).not.toMatch(/<(script|img|em|del|ol|!--)|<a href="(https?|mailto)|<strong>EVIL|<h\d>EVIL/);
      expect(outsideCode(html)).not.toMatch(/@EVIL|#1|GH-\d|KEY-3|!4|:tada:|\$EVIL|\[\[/);
      expect(page).not.toMatch(CONTROL);
    }
    const [, ...diagram] = /```mermaid\n(.*?)\n```/s.exec(pages[2])[1].split('\n');
    for (const line of diagram) expect(line).toMatch(/^ {2}(t\d\["([\w (),'…]|#\d+;|<br>)+"\]|t0 --> t1)$/);

    const messages = repo.git('log', '--format=%B', LEDGER);
    expect(messages).not.toMatch(/[#@]|GH-\d|KEY-3|!4|:\/\//);
    const trailers = repo.git('log', '--format=%(trailers:keyonly)', LEDGER).split(/\s+/);
    expect(new Set(trailers)).toEqual(new Set(['Agent', 'Machine', 'Key', 'Envelope']));
    const note = repo.git('notes', '--ref=handoff', 'show');
    expect(note.split('\n')).toHaveLength(1);

    const { page } = await handoff.boardPage(agent);
    expect(page.match(/<script|<img/g)).toEqual(['<script', '<script']);
    const terminal = (await repo.run('board')).stdout;
    expect(terminal.split('\n').filter((line) => /^\S/.test(line))).toEqual([
      'Handed off or submitted (1)',
      'Blocked (1)',
      'Tasks: 1 waiting, 1 blocked.',
    ]);
    for (const text of [messages, note, page, terminal]) expect(text).not.toMatch(CONTROL);
    expect((await handoff.board(agent)).blocked.tasks[0].title).toBe(HOSTILE);
    repo.git('fsck', '--strict');
  });

  test('a message defuses each form that hosts act on', async () => {
    const repo = await store();
    await handoff.add(await repo.connect(), {
      id: 'a',
      title: 'Fixes #1, GH-2, fixes KEY-3, !4, @b, https://c; UTF-8!',
    });
    expect(repo.git('log', '-1', '--format=%s', LEDGER)).toBe(
      'add a: Fixes ＃1, GH‑2, fixes KEY‑3, ！4, ＠b, https∶//c; UTF-8!',
    );
  });
});
