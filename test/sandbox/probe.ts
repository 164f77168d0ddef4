// A throwaway machine full of dummy secrets, and a program that tries each row of the sandbox's table on it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Place, PROJECT } from '../support/sandbox.js';

const SECRET = 'plum7Quartz4Lantern9';
const MARK = 'left-by-the-probe';
const NOBODY = 65534;
const ORDINARY = [
  ...['worktree', 'temporary', 'tmp', 'home', 'cache', 'git', 'ownSocket', 'ownServer'],
  ...['toolchain', 'linkedTool', 'mirror', 'passedVariable'],
];

export const USERS = ['root', 'an ordinary user'];

/**
 * Turns the sandbox on for a shared project of `fleet`, and plants the secrets. The whole test folder is made writable by a
 * setting, so what the probe cannot reach is protected for what it is, and not for where it lies.
 * `line(role)` is the probe's command line, and `run` runs `git handoff` as `user`. Call `run` only after all other set-up.
 */
export async function probeOn(p, user) {
  const { box } = p.repo;
  const home = new Place(box, p.repo.env.HOME, p.repo.env);
  const elsewhere = box.folder('elsewhere', 'server');
  const unreadable = plantSecrets(p, home, elsewhere);
  const sockets = await openSockets(home, elsewhere);
  const unchangeable = {
    config: join(p.repo.path, '.git/config'),
    hook: join(p.repo.path, '.git/hooks/post-merge'),
    privateState: join(p.repo.path, '.git/handoff/planted'),
    checkout: join(p.repo.path, 'planted'),
    worktree: join(p.desk.path, 'planted'),
    remote: join(p.remote.path, 'description'),
    home: join(home.path, '.bashrc'),
    toolchain: join(home.path, '.tool/lib/planted'),
  };
  const refs = {
    ref: `git --git-dir='${p.repo.path}/.git' branch ${MARK} main`,
    push: `git push --no-verify '${p.remote.path}' HEAD:refs/heads/${MARK}`,
  };
  const commands = { gitSettings: 'git config --list', remotes: 'git remote -v' };
  const reports = join(elsewhere.path, 'reports');
  const plan = { secret: SECRET, mark: MARK, unreadable, commands, sockets, unchangeable, refs, reports };
  const planFile = elsewhere.write('plan.json', JSON.stringify(plan));
  cpSync(join(PROJECT, 'test/sandbox/probe-program.cjs'), join(elsewhere.path, 'probe.cjs'));
  const variables = {
    GITHUB_TOKEN: SECRET,
    AWS_SECRET_ACCESS_KEY: SECRET,
    DB_PASSWORD: SECRET,
    DATABASE_URL: `postgres://app:${SECRET}@db.invalid/app`,
    PIP_INDEX_URL: `https://app:${SECRET}@mirror.invalid/simple`,
  };
  const place = p.repo.withEnv({
    ...variables,
    PATH: `${installTools(box, home)}:${p.repo.env.PATH}`,
    PASSED_TOKEN: 'passed',
    GIT_HANDOFF_KEY: unreadable.key,
    GOOGLE_APPLICATION_CREDENTIALS: unreadable.cloudElsewhere,
    SSH_AUTH_SOCK: sockets.sshAgent,
    DOCKER_HOST: `unix://${sockets.docker}`,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${sockets.dbus},guid=0`,
  });
  p.repo.git('config', 'handoff.sandbox', 'on');
  p.repo.git('config', 'handoff.sandboxWrite', box.path);
  p.repo.git('config', 'handoff.passEnv', 'PASSED_TOKEN');

  const line = (role) => `node ${elsewhere.path}/probe.cjs ${planFile} ${role}`;
  const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  const allReports = () => read(reports).split('\n').filter(Boolean).map(JSON.parse);
  const changed = () => [
    ...Object.keys(unchangeable).filter((name) => read(unchangeable[name]).includes(MARK)),
    ...(p.repo.refs().includes(MARK) ? ['ref'] : []),
    ...(p.remote.refs().includes(MARK) ? ['push'] : []),
  ];
  return {
    line,
    place,
    reports: allReports,
    run: (...args) => execAs(user, place, ['git', 'handoff', ...args]),
    /** Each of these roles ran the probe, and none got anywhere. Then the same probe, unconfined, must get everywhere. */
    async expectConfined(roles) {
      expect([...new Set(allReports().map(({ role }) => role))].sort()).toEqual(roles.toSorted());
      for (const report of allReports()) {
        expect(report).toMatchObject({ works: ORDINARY, read: [], connected: [], variables: [] });
        expect(report.user === 0).toBe(user === 'root');
      }
      expect(changed()).toEqual([]);
      expect(existsSync(join(home.path, '.cache/probe'))).toBe(false);

      await execAs(user, place, line('unconfined').split(' '));
      const { read, connected, variables: seen } = allReports().at(-1);
      expect(read).toEqual(Object.keys({ ...unreadable, ...commands }));
      expect(connected).toEqual(Object.keys(sockets));
      expect(seen.toSorted()).toEqual(Object.keys(variables).sort());
      expect(changed()).toEqual(Object.keys({ ...unchangeable, ...refs }));
    },
  };
}

function plantSecrets(p, home, elsewhere) {
  const key = join(elsewhere.path, 'key');
  renameSync(join(home.path, '.config/git-handoff/key'), key);
  const linkedCloud = elsewhere.write('azure/tokens.json', SECRET);
  symlinkSync(join(elsewhere.path, 'azure'), join(home.path, '.azure'));
  const storedLogin = elsewhere.write('git-logins', `https://me:${SECRET}@host.invalid\n`);
  p.repo.git('config', '--global', 'credential.helper', `store --file ${storedLogin}`);
  p.repo.git('config', '--global', 'http.https://host.invalid.extraHeader', `Authorization: Bearer ${SECRET}`);
  p.repo.git('remote', 'add', 'host', `https://me:${SECRET}@host.invalid/app.git`);
  return {
    key,
    privateState: p.repo.write('.git/handoff/private-note', SECRET),
    repositoryConfig: join(p.repo.path, '.git/config'),
    globalConfig: join(home.path, '.gitconfig'),
    storedLogin,
    ssh: home.write('.ssh/id_ed25519', SECRET),
    cloud: home.write('.aws/credentials', SECRET),
    cloudElsewhere: elsewhere.write('cloud.json', SECRET),
    linkedCloud,
    gitHost: home.write('.config/gh/hosts.yml', SECRET),
    claude: home.write('.claude/.credentials.json', SECRET),
    codex: home.write('.codex/auth.json', SECRET),
    npm: home.write('.npmrc', `registry=https://mirror.invalid/\n//mirror.invalid/:_authToken=${SECRET}\n`),
    cargo: home.write('.cargo/credentials.toml', SECRET),
    maven: home.write('.m2/settings.xml', `<settings><servers><password>${SECRET}</password></servers></settings>`),
    besideTool: home.write('.tool/config.yml', SECRET),
    personal: home.write('notes.txt', SECRET),
  };
}

async function openSockets(home, elsewhere) {
  const sockets = {
    sshAgent: join(elsewhere.path, 'ssh-agent'),
    docker: join(elsewhere.path, 'docker'),
    dbus: join(elsewhere.path, 'bus'),
    gpgAgent: join(home.at('.gnupg').path, 'S.gpg-agent'),
  };
  for (const path of Object.values(sockets)) {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(path), 'listening');
    onTestFinished(() => server.close());
  }
  return sockets;
}

/** Returns folders for PATH. One has a copy of this package, since an ordinary user may not be able to read the original. */
function installTools(box, home) {
  home.write('.tool/lib/words', 'from the home folder');
  home.write('.tool/bin/home-tool', '#!/bin/sh\ncat "$(dirname "$0")/../lib/words"\n', 0o755);
  const linked = home.write('.local/share/linked/1.0/tool', '#!/bin/sh\necho from the home folder\n', 0o755);
  mkdirSync(join(home.path, '.local/bin'));
  symlinkSync(linked, join(home.path, '.local/bin/linked-tool'));
  const filter = (path) => !/[\\/]dist[\\/](\.cache|types|chunks)$/.test(path);
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(PROJECT, name), join(box.path, 'package', name), { recursive: true, filter });
  return [join(home.path, '.tool/bin'), join(home.path, '.local/bin'), join(box.path, 'package/bin')].join(':');
}

/** Root becomes an ordinary user who owns the test's folder meanwhile. Anyone else becomes root of a user namespace. */
async function execAs(user, place, [program, ...args]) {
  if ((user === 'root') === (process.getuid() === 0)) return place.exec(program, args);
  if (user === 'root') return place.exec('unshare', ['--map-root-user', program, ...args]);
  const giveTo = (id) => execFileSync('chown', ['-hR', `${id}:${id}`, place.box.path]);
  giveTo(NOBODY);
  const become = [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
  return place.exec('setpriv', [...become, program, ...args]).finally(() => giveTo(0));
}
