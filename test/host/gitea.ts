// A real Gitea on loopback, with SQLite and nothing that calls out.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';

const PROGRAM = process.env.GITEA || 'gitea';
const USER = 'tester';

/** Call `stop` when done. `createRepository` makes a public one, and gives its web page and its URL with the login. */
export async function startGitea() {
  const account = serverAccount();
  const folder = mkdtempSync(join(tmpdir(), 'handoff-gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port, account.name));
  if (account.ids.uid) for (const path of [folder, config]) chownSync(path, account.ids.uid, account.ids.gid);
  const env = { PATH: process.env.PATH, HOME: folder, USER: account.name, GITEA_WORK_DIR: folder };
  const options = { cwd: folder, env, ...account.ids };
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const { error, stdout } = spawnSync(PROGRAM, ['--version'], options);
  if (error) {
    remove();
    throw new Error(
      `cannot run '${PROGRAM}' as '${account.name}' (${error.code}). Install Gitea, for example with ` +
        "'micromamba create -p /tmp/gitea -c conda-forge gitea', and put it on PATH or set GITEA to the program.",
    );
  }

  const password = randomBytes(12).toString('hex');
  const administer = (...args) => execFileSync(PROGRAM, ['--config', config, ...args], { ...options, stdio: 'pipe' });
  const users = new Set();
  /** Every user has the same password. */
  const addUser = (name) => {
    const user = ['--username', name, '--password', password, '--email', `${name}@example.com`];
    if (!users.has(name)) administer('admin', 'user', 'create', ...user, '--must-change-password=false');
    users.add(name);
  };
  administer('migrate');
  addUser(USER);
  const server = spawn(PROGRAM, ['--config', config, 'web'], { ...options, stdio: 'ignore' });
  const ended = once(server, 'exit');
  const stop = async () => {
    server.kill('SIGKILL');
    await ended;
    remove();
  };
  const api = async (method, path, body, login = USER) => {
    const headers = { Authorization: `Basic ${btoa(`${login}:${password}`)}`, 'Content-Type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return JSON.parse((await response.text()) || 'null');
  };
  await vi
    .waitFor(() => api('GET', '/user'), { timeout: 120_000, interval: 200 })
    .catch(async (cause) => {
      const log = readFileSync(join(folder, 'log', 'gitea.log'), 'utf8');
      await stop();
      throw new Error(`Gitea did not start:\n${log}`, { cause });
    });

  const createRepository = async (name) => {
    const { full_name: path, html_url: webUrl } = await api('POST', '/user/repos', { name, default_branch: 'main' });
    return { path, webUrl, cloneUrl: `http://${USER}:${password}@127.0.0.1:${port}/${path}.git` };
  };
  return { url, version: stdout.toString().trim(), user: USER, password, api, addUser, createRepository, stop };
}

/** Gitea refuses to run as root. */
function serverAccount() {
  if (process.getuid?.() !== 0) return { name: userInfo().username, ids: {} };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  return { name: 'nobody', ids: { uid, gid } };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function settings(folder, port, account) {
  return `RUN_USER = ${account}
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${join(folder, 'gitea.db')}
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[service]
DISABLE_REGISTRATION = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
MODE = file
ROOT_PATH = ${join(folder, 'log')}
`;
}
