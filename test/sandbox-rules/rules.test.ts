// The sandbox's decisions, as tables. test/sandbox/ shows that a real sandbox keeps to them.
import { expect, test } from 'vitest';
import { adviceFor } from '../../lib/sandbox/advice.js';
import { diagnose } from '../../lib/sandbox/availability.js';
import { mountsFor } from '../../lib/sandbox/bubblewrap.js';
import { gitConfigFor } from '../../lib/sandbox/git-settings.js';
import { bridgesFor, proxyVariables } from '../../lib/sandbox/network.js';
import { ruleAt, rulesFor } from '../../lib/sandbox/rules.js';
import { seatbeltPaths } from '../../lib/sandbox/seatbelt.js';
import { withoutCredentials } from '../../lib/sandbox/tool-settings.js';
import { confinedVariables } from '../../lib/sandbox/variables.js';

const CACHES = '/w/app/.git/handoff/caches';

function places({ readable = [], writable = [], toolchains = [] } = {}) {
  return {
    toolchains: ['/home/me/.nvm', '/home/me/.fly', ...toolchains],
    personal: ['/home/me', '/tmp', '/run'],
    sockets: ['/var/lib/lxd/socket', '/run/postgresql/5432'],
    credentials: ['/home/me/.ssh', '/home/me/.fly/config.yml', '/w/cloud.json', '/run/docker.sock'],
    neighbours: ['/w/app', '/w/app.worktrees/other', '/w/remotes/app.git'],
    guarded: ['/w/app.worktrees'],
    commonDir: '/w/app/.git',
    secrets: ['/w/key', '/w/app/.git/handoff'],
    user: { readable, writable },
    own: {
      readable: ['/w/app/.git/objects', '/w/app.worktrees/own'],
      writable: ['/w/app.worktrees/own', CACHES],
      placed: [{ path: '/w/app.worktrees/own/.git', source: '/w/app/.git/other-git-file' }],
    },
    links: [
      { path: '/home/me/.cache', source: `${CACHES}/cache` },
      { path: '/home/me/.cache/pip', source: `${CACHES}/pip` },
    ],
  };
}

const ALL = { writable: ['/w'] };

test.each([
  ['the system is read-only', '/usr/bin/sh', {}, 'read'],
  ['its worktree is writable', '/w/app.worktrees/own/src', {}, 'write'],
  ['but not the way to its git folder', '/w/app.worktrees/own/.git', {}, 'read'],
  ['the home folder is an empty one', '/home/me/notes', {}, 'scratch'],
  ['a toolchain in it is shown', '/home/me/.nvm/node', {}, 'read'],
  ['but not a login beside one', '/home/me/.fly/config.yml', {}, 'hidden'],
  ['PATH cannot show a whole home', '/home/me/notes', { toolchains: ['/home/me'] }, 'scratch'],
  ['nor a folder of credentials', '/home/me/.ssh/id', { toolchains: ['/home/me/.ssh'] }, 'scratch'],
  ["a cache is the project's", '/home/me/.cache/pip/x', {}, 'link'],
  [
    'a cache gives way to a toolchain in it',
    '/home/me/.cache/other',
    { toolchains: ['/home/me/.cache/env'] },
    'scratch',
  ],
  ['and its parts are then linked', '/home/me/.cache/pip', { toolchains: ['/home/me/.cache/env'] }, 'link'],
  ['caches are writable inside private state', `${CACHES}/x`, {}, 'write'],
  ['objects are readable', '/w/app/.git/objects/pack', {}, 'read'],
  ["the person's checkout is hidden", '/w/app/.env', {}, 'hidden'],
  ['a setting can show it', '/w/app/.env', { readable: ['/w'] }, 'read'],
  ['but not make it writable', '/w/app/src', { writable: ['/w/app'] }, 'read'],
  ['a folder in it can be named', '/w/app/out/x', { writable: ['/w/app/out'] }, 'write'],
  ['a writable folder is writable', '/w/data', ALL, 'write'],
  ['another worktree in it is not', '/w/app.worktrees/other/x', ALL, 'read'],
  ['nor one that is made later', '/w/app.worktrees/later', ALL, 'read'],
  ['nor a remote', '/w/remotes/app.git/refs', ALL, 'read'],
  ['its own worktree stays writable there', '/w/app.worktrees/own/x', ALL, 'write'],
  ['the git folder stays hidden there', '/w/app/.git/config', ALL, 'hidden'],
  ['and so do credentials', '/w/cloud.json', ALL, 'hidden'],
  ['credentials are shown if named', '/w/cloud.json', { readable: ['/w/cloud.json'] }, 'read'],
  ['the key never is', '/w/key', { readable: ['/w/key'] }, 'hidden'],
  ['hooks are never writable', '/w/app/.git/hooks/x', { writable: ['/w/app/.git/hooks'] }, 'read'],
  ['private state is hidden in a shown git folder', '/w/app/.git/handoff/x', { readable: ['/w/app/.git'] }, 'hidden'],
  ['a socket is hidden wherever it is', '/var/lib/lxd/socket', {}, 'hidden'],
  ['a setting shows a service', '/run/postgresql/5432', { readable: ['/run'] }, 'read'],
  ["but not Docker's with it", '/run/docker.sock', { readable: ['/run'] }, 'hidden'],
])('%s', (_, path, given, access) => expect(ruleAt(rulesFor(places(given)), path).access).toBe(access));

test('a folder between a writable and a protected one has a rule, so that it cannot be renamed', () => {
  expect(rulesFor(places(ALL))).toContainEqual({ path: '/w/remotes', access: 'write' });
});

test('bubblewrap and Seatbelt are given the same rules', () => {
  const rules = [
    { path: '/home', access: 'scratch' },
    { path: '/home/cache', access: 'link', source: '/w/cache' },
    { path: '/w', access: 'write' },
    { path: '/w/git', access: 'hidden' },
    { path: '/w/git/objects', access: 'read' },
    { path: '/w/key', access: 'hidden' },
  ];
  expect(mountsFor(rules, (path) => path !== '/w/key').join(' ')).toBe(
    '--tmpfs /home --symlink /w/cache /home/cache --bind /w /w --tmpfs /w/git --ro-bind /w/git/objects /w/git/objects ' +
      '--ro-bind /dev/null /w/key --remount-ro /w/git',
  );
  expect(seatbeltPaths(rules)).toMatchObject({
    readConfig: { denyOnly: ['/home', '/w/git', '/w/key'], allowWithinDeny: ['/home/cache', '/w', '/w/git/objects'] },
    writeConfig: { allowOnly: expect.arrayContaining(['/w']), denyWithinAllow: ['/w/git', '/w/key'] },
  });
});

test.each([
  ['NPM_TOKEN', 'short', undefined],
  ['STRIPE_KEY', 'abcdef123456', undefined],
  ['npm_config__authToken', 'abcdef123456', undefined],
  ['DATABASE_URL', 'postgres://app:abcdef123456@db/app', undefined],
  ['REPOSITORY', 'https://abcdef123456abcdef123456@host/app', undefined],
  ['SSH_AUTH_SOCK', '/tmp/agent', undefined],
  ['GIT_CONFIG_VALUE_0', 'Authorization: x', undefined],
  ['GIT_ASKPASS', '/bin/ask', undefined],
  ['GOMODCACHE', '/home/me/mod', undefined],
  ['HTTPS_PROXY', 'http://me:abcdef@proxy:80', 'http://proxy:80'],
  ['TEST_DATABASE_URL', 'postgres://postgres:postgres@localhost/app', 'postgres://postgres:postgres@localhost/app'],
  ['POSTGRES_PASSWORD', 'postgres', 'postgres'],
  ['SKIP_AUTH', 'true', 'true'],
  ['JAVA_HOME', '/opt/java', '/opt/java'],
  ['PASSED_TOKEN', 'abcdef123456', 'abcdef123456'],
])('%s=%s becomes %s', (name, value, inside) => {
  expect(confinedVariables({ [name]: value }, (each) => each === 'PASSED_TOKEN')[name]).toBe(inside);
});

test.each([
  [
    '.npmrc',
    'registry=https://m/\n//m:8/a/:_authToken=S3CRET\n_auth = S3CRET\n; was S3CRET\ncache=/c',
    'registry=https://m/',
  ],
  ['.npmrc', '@auth0:registry=https://m/', '@auth0:registry=https://m/'],
  ['.yarnrc', 'registry "https://m/"\n"//m/:_authToken" "S3CRET"', 'registry "https://m/"'],
  ['.yarnrc.yml', 'npmAuthToken: >\n  S3CRET\nnpmRegistryServer: "https://m"', 'npmRegistryServer: "https://m"'],
  ['pip.conf', '[global]\nindex-url = https://me:S3@CRET@m/simple', '[global]\nindex-url = https://m/simple'],
  ['config.toml', '[registries.a]\nindex = "https://m"\ntoken = "S3CRET"', '[registries.a]\nindex = "https://m"'],
  ['.bunfig.toml', '[install]\nregistry = { url = "https://m", token = "S3CRET" }', '[install]'],
  ['gradle.properties', 'signing.password=S3CRET\norg.gradle.jvmargs=-Xmx2g', 'org.gradle.jvmargs=-Xmx2g'],
  ['.gemrc', ':rubygems_api_key: S3CRET\ngem: --no-document', 'gem: --no-document'],
  [
    'settings.xml',
    '<s><servers><server>S3CRET</server></servers><url>https://m</url><gpg.passphrase>S3CRET</gpg.passphrase><!-- S3CRET --></s>',
    '<s><url>https://m</url></s>',
  ],
])('%s keeps its mirror and loses its credentials', (name, text, kept) => {
  expect(withoutCredentials(name, text)).toBe(kept);
});

test("git inside gets the person's name and mirrors, and no credential", () => {
  const settings = Object.entries({
    'user.name': 'A "B"',
    'url.https://me:S3CRET@mirror/.insteadof': 'https://host/',
    'credential.helper': 'store',
    'http.https://host.extraheader': 'Authorization: S3CRET',
  }).map(([key, value]) => ({ key, value }));
  expect(gitConfigFor(settings)).toBe(
    '[user]\n\tname = "A \\"B\\""\n[url "https://mirror/"]\n\tinsteadof = "https://host/"\n',
  );
});

test('a listed port of this machine answers at its own address, and a listed loopback name goes by the proxy', () => {
  const bridges = bridgesFor({ hosts: ['example.com:443', 'localhost:5432', 'localhost:80'], address: '/proxy' }, 9);
  expect(bridges.map(([listen]) => listen.split(',')[0])).toEqual(['TCP4-LISTEN:9', 'TCP4-LISTEN:5432']);
  expect(proxyVariables(['localhost:5432'], 9, {}).no_proxy).toBe('localhost,127.0.0.1,::1');
  expect(proxyVariables(['localhost:80', '[::1]:5432'], 9, {}).no_proxy).toBe('127.0.0.1');
  expect(proxyVariables(['localhost'], 9, {}).no_proxy).toBe('127.0.0.1,::1');
});

test.each([
  ["ENOENT: no such file, open '/home/me/my data'", /sandboxRead '\/home\/me\/my data'$/],
  ['cat: /w/cloud.json: Permission denied', /may hold credentials.*sandboxRead \/w\/cloud.json$/],
  ['touch: cannot touch ‘/opt/out/new’: Read-only file system', /sandboxWrite \/opt\/out$/],
  ['curl: Could not resolve host', /under 'network'/],
  ['cat: /home/me/absent: No such file or directory', /^$/],
  ['cat: /w/key: Permission denied', /^$/],
  ['touch: /w/app/.git/config: Read-only file system', /^$/],
  ['expected /home/me/my data', /^$/],
])('the advice on: %s', (output, advice) => {
  const exists = (path) => ['/', '/home/me/my data', '/w/cloud.json', '/w/key', '/opt/out'].includes(path);
  const denials = { rules: rulesFor(places()), places: places(), refusedHosts: [], exists };
  expect(adviceFor(output, denials).join('\n')).toMatch(advice);
});

test.each([
  [{ missing: ['bubblewrap', 'socat'] }, 'sudo apt-get install bubblewrap socat'],
  [{ missing: ['bubblewrap'], release: 'ID=rocky\nID_LIKE="rhel fedora"' }, 'sudo dnf install bubblewrap'],
  [{ restrictsNamespaces: true }, 'kernel.apparmor_restrict_unprivileged_userns=0'],
  [{ isContainer: true, restrictsNamespaces: true }, '--security-opt seccomp=unconfined'],
  [{}, 'user.max_user_namespaces'],
  [{ platform: 'win32', missing: ['bubblewrap'] }, 'WSL 2'],
])('a machine with %j is told to use: %s', (machine, mend) => {
  expect(diagnose({ platform: 'linux', missing: [], complaint: 'denied', release: '', ...machine }).mend).toContain(
    mend,
  );
});
