import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { descriptorFor, parseKind, parseRemote } from '../../lib/forges/address.js';
import { connectForge } from '../../lib/forges/connect.js';
import { fromVariables } from '../../lib/forges/token.js';
import { openRepository } from '../../lib/git/repository.js';
import { sandbox } from '../support/sandbox.js';

test.each([
  ['git@github.com:o/r.git', 'https://github.com/o/r', 'https://api.github.com'],
  ['ssh://git@ssh.github.com:443/o/r', 'https://github.com/o/r', 'https://api.github.com'],
  ['http://me:word@www.GitHub.com/o/r.git/', 'https://github.com/o/r', 'https://api.github.com'],
  ['acme@acme.ghe.com:o/r', 'https://acme.ghe.com/o/r', 'https://api.acme.ghe.com'],
  ['https://github.example.com:8443/o/r', 'https://github.example.com:8443/o/r', 'https://github.example.com:8443/api'],
  ['ssh://git@gitlab.example.com:2222/a/b/c.git', 'https://gitlab.example.com/a/b/c', 'https://gitlab.example.com'],
  ['http://gitea.example/git/o/r.git', 'http://gitea.example/git/o/r', 'http://gitea.example/git/api/v1'],
  ['git@codeberg.org:o/r', 'https://codeberg.org/o/r', 'https://codeberg.org/api/v1'],
  ['https://github.com@example.com/o/r', 'https://example.com/o/r', undefined],
  ...['/srv/o/r.git', '../o/r', 'C:/o/r', 'file:///o/r', 'hg::https://example.com/o/r', 'git@example.com:r'].map(
    (path) => [path, undefined, undefined],
  ),
])('the remote %s', (remote, page, api) => {
  const found = parseRemote(remote)?.page;
  expect([found?.href, found && descriptorFor(found, undefined)?.apiUrl(found)]).toEqual([page, api]);
});

test.each([
  ['github', 'github.com', { GITHUB_TOKEN: 'a', GH_TOKEN: 'b' }, false, 'GH_TOKEN'],
  ['github', 'github.example.com', { GH_TOKEN: 'a' }, true, undefined],
  ['github', 'github.com', { GH_ENTERPRISE_TOKEN: 'a' }, true, undefined],
  ['github', 'github.com', { GITHUB_TOKEN: 'a', GITHUB_SERVER_URL: 'https://example.com' }, false, undefined],
  ['github', 'github.example.com', { GH_ENTERPRISE_TOKEN: 'a' }, false, undefined],
  ['github', 'example.com', { GH_ENTERPRISE_TOKEN: 'a', GH_HOST: 'example.com' }, false, 'GH_ENTERPRISE_TOKEN'],
  ['gitlab', 'gitlab.com', { GITLAB_TOKEN: 'a' }, false, 'GITLAB_TOKEN'],
  ['gitlab', 'gitlab.example.com', { GITLAB_TOKEN: 'a' }, true, undefined],
  ['gitlab', 'gitlab.com', { GITLAB_TOKEN: 'a', GITLAB_HOST: 'example.com' }, false, undefined],
  ['gitea', 'example.com', { GITEA_TOKEN: 'a' }, true, 'GITEA_TOKEN'],
  ['gitea', 'example.com', { GITEA_TOKEN: 'a\nb' }, true, undefined],
  ['forgejo', 'codeberg.org', { GITEA_TOKEN: 'a' }, false, undefined],
])('a variable serves only its own host: %s at %s with %o', (kind, host, env, isNamed, source) => {
  const page = new URL(`https://${host}/o/r`);
  expect(fromVariables(env, { descriptor: parseKind(kind), page, isNamed })?.source).toBe(source);
});

test.skipIf(process.platform === 'win32')('the token comes from gh or git, for the address that git uses', async () => {
  const repo = sandbox().repo();
  repo.write('tools/gh', '#!/bin/sh\n[ -z "$GH_TOKEN" ] && [ "$4" = github.example.com ] && echo dummy-of-gh\n', 0o755);
  repo.write('tools/glab', '#!/bin/sh\necho dummy-for-any-host\n', 0o755);
  const env = { ...repo.env, GH_TOKEN: 'dummy-of-another-host', PATH: `${repo.path}/tools:${repo.env.PATH}` };
  const connect = async (url) => connectForge(await openRepository(repo.path, env), url);
  repo.git('config', 'url.https://github.example.com/.insteadOf', 'work:');
  repo.git('config', 'credential.https://gitea.example.com.helper', '!printf "username=me\\npassword=dummy\\n"; :');

  const { forge } = await connect('work:o/r');
  expect(forge).toMatchObject({ kind: 'github', webUrl: 'https://github.example.com/o/r', tokenSource: 'gh' });
  expect(inspect(forge, { depth: 10, showHidden: true })).not.toContain('dummy-of');
  expect((await connect('https://gitea.example.com/o/r')).forge.tokenSource).toBe("git's credential helper");
  expect(await connect('https://gitea.example.org/o/r')).toMatchObject({ forge: null, why: 'no-token' });
  expect(await connect('https://gitlab.example.org/o/r')).toMatchObject({ forge: null, why: 'no-token' });
  expect(await connect('https://example.org/o/r')).toMatchObject({ forge: null, why: 'unknown-host' });
  repo.git('config', 'handoff.forge', 'githib');
  await expect(connect('work:o/r')).rejects.toMatchObject({ code: 'invalid-config' });
});
