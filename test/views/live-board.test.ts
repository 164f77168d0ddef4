import { symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import * as handoff from '../../lib/index.js';
import { changeHtml } from '../../lib/views/html/change.js';
import { project } from '../support/landing.js';
import { serve } from '../support/live-board.js';
import { sandbox } from '../support/sandbox.js';

function ask(url, { body, ...headers } = {}) {
  return new Promise((resolve, reject) => {
    const answered = async (response) => resolve({ status: response.statusCode, text: await text(response) });
    request(url, { method: body ? 'POST' : 'GET', headers }, answered)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

test('without the token, or from another origin or host, nothing is read or changed', async () => {
  const p = await project(['approvals = 1']);
  await p.submitted('hidden', { one: '' });
  const url = await serve(p.repo);
  const { origin, hostname, port } = new URL(url);
  const body = { action: 'approve', task: 'hidden', seen: (await p.task('hidden')).submission.id, text: '' };
  const before = p.repo.refs();
  const wrong = `${origin}/${'0'.repeat(48)}/`;
  for (const [address, options] of [
    ...[`${origin}/`, `${origin}/overview`, `${origin}/events`, wrong].map((each) => [each]),
    [url, { host: `elsewhere.example:${port}` }],
    [`${url}overview`, { origin: 'https://elsewhere.example' }],
    [`${wrong}reply`, { body, origin }],
    ...[{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }].map((headers) => [
      `${url}reply`,
      { body, ...headers },
    ]),
  ])
    expect(await ask(address, options)).toEqual({ status: 403, text: expect.not.stringContaining('hidden') });
  expect((await ask(`${url}reply`, { body: { ...body, action: 'land' }, origin })).status).toBe(400);
  expect([hostname, p.repo.refs()]).toEqual(['127.0.0.1', before]);

  expect((await ask(url)).text).toContain('Do hidden');
  await handoff.reject(p.person, { task: 'hidden', text: 'More' });
  await p.resubmit('hidden', { two: '' });
  expect(await ask(`${url}reply`, { body, origin })).toEqual({
    status: 409,
    text: expect.stringContaining('submission-changed'),
  });
  expect(await p.stages('hidden')).toEqual(['review']);
});

test('a diff shows modes, symbolic links and submodules', () => {
  const repo = sandbox().repo();
  const stage = (target, commit) => {
    repo.git('add', '.');
    const blob = repo.git('hash-object', '-w', repo.write('.git/target', target));
    for (const entry of [`120000,${blob},moved`, `160000,${commit.repeat(40)},library`])
      repo.git('update-index', '--add', '--cacheinfo', entry);
  };
  stage('here', '1');
  repo.git('commit', '-qm', 'Add links');
  symlinkSync('/nowhere', join(repo.path, '<b>'));
  repo.write('plain', 'text\n');
  repo.write('tool', 'run\n', 0o755);
  stage('there', '2');
  repo.git('update-index', '--chmod=+x', 'README.md');
  const html = changeHtml('Change', repo.git('diff', '--cached', '--stat', '--patch'), 'one');
  const [, list] = /<ul>(.*?)<\/ul>/s.exec(html);
  expect(list.split('</li>').map((item) => item.replace(/<[^>]*>/g, '').trim())).toEqual([
    '&lt;b&gt;: new symbolic link (120000)',
    'README.md: file (100644) → executable (100755)',
    'library: changed submodule (160000)',
    'moved: changed symbolic link (120000)',
    'tool: new executable (100755)',
    '',
  ]);
  expect(html).not.toMatch(/File without changes|<b>/);
});
