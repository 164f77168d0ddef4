// Finds credentials and sockets. The home folder is hidden as a whole, so this matters for those that lie elsewhere, that a
// link leads to, or that lie in a folder which a setting shows.
import { readFileSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { ignoring } from '../files.js';
import type { Environment } from '../git/git.js';
import type { GitSetting } from './git-settings.js';
import { locate, SETTINGS } from './home.js';

const IN_HOME = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.gitconfig', '.config/git/config', '.config/git/credentials'],
  ...['.git-credential-cache', '.cache/git', '.password-store', '.local/share/keyrings', 'Library/Keychains'],
  ...['.aws', '.azure', '.kube', '.docker', '.oci', '.terraform.d', '.vault-token', '.pgpass', '.pypirc', '.boto'],
  ...['git-handoff', 'gh', 'hub', 'glab-cli', 'tea', 'gcloud', 'doctl', 'containers'].map((name) => `.config/${name}`),
  ...['.cargo/credentials.toml', '.cargo/credentials', '.gem/credentials', '.m2/settings-security.xml'],
  ...['.claude', '.claude.json', '.codex', '.gemini', '.copilot', '.cursor', '.pi', '.local/share/opencode'],
  ...['github-copilot', 'cursor', 'opencode'].map((name) => `.config/${name}`),
];
const IN_SYSTEM = [
  ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/ssl/private', '/etc/gitconfig', '/etc/kubernetes'],
  ...['rsa', 'ecdsa', 'ed25519'].map((kind) => `/etc/ssh/ssh_host_${kind}_key`),
];

/** Variables that lead to a program which acts with the person's rights. */
export const SOCKET_VARIABLE =
  /^(SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|(DOCKER|CONTAINER)_HOST|DBUS_\w+_ADDRESS|XDG_RUNTIME_DIR|(WAYLAND_)?DISPLAY|XAUTHORITY|TMUX|VSCODE_\w*IPC\w*|WSL_INTEROP)$/;
/** Variables that say where credentials are kept. */
export const CREDENTIAL_VARIABLE =
  /^(GIT_HANDOFF_KEY|GNUPGHOME|NETRC|KUBECONFIG|KRB5CCNAME|PASSWORD_STORE_DIR|DOCKER_(CONFIG|CERT_PATH)|CLOUDSDK_CONFIG|AWS_CONFIG_FILE|GIT_SSL_KEY|GIT_CONFIG_SYSTEM|(GH|GLAB|AZURE|CLAUDE|CURSOR|OPENCODE)_CONFIG_DIR|OPENCODE_CONFIG|(CODEX|COPILOT|GEMINI_CLI)_HOME|PI_CODING_AGENT_DIR)$|(CREDENTIALS?|(TOKEN|SECRET|PASSWORD|KEY|AUTH|CREDENTIALS?)_?(FILE|PATH))$/;
const CREDENTIAL_SETTING = /^(user\.signingkey|http\.(.*\.)?(sslkey|cookiefile))$/;
/** The file after an option of `ssh` or of git's `store` helper, or after a keyword of SSH's own settings. */
const NAMED_FILE = /(?:\s-i\s*|--file[= ]\s*|\bIdentity(?:File|Agent)[= \t]+)(?:"([^"]+)"|'([^']+)'|(\S+))/gi;

export function findCredentials(env: Environment, homes: string[], settings: GitSetting[]): string[] {
  const [home = ''] = homes;
  const inVariables = Object.entries(env)
    .filter(([name]) => SOCKET_VARIABLE.test(name) || CREDENTIAL_VARIABLE.test(name))
    .flatMap(([, value = '']) => value.replace(/^unix:(\/\/|path=)|,.*/g, '').split(delimiter));
  const commands = [
    env.GIT_SSH_COMMAND ?? '',
    ignoring([], () => readFileSync(join(home, '.ssh', 'config'), 'utf8')) ?? '',
    ...settings.filter(({ key }) => /^core\.sshcommand$|^credential\..*helper$/.test(key)).map(({ value }) => value),
  ];
  const named = [
    ...inVariables,
    ...commands.flatMap((text) => [...text.matchAll(NAMED_FILE)].map((match) => match.slice(1).join(''))),
    ...settings.filter(({ key }) => CREDENTIAL_SETTING.test(key)).map(({ value }) => value),
    // Git's settings may hold a token, in a remote's address or a header.
    ...settings.flatMap(({ file }) => file ?? []),
  ];
  return [
    ...homes.flatMap((each) =>
      [...IN_HOME, ...SETTINGS].flatMap((name) => [join(each, name), locate(name, each, env)]),
    ),
    ...IN_SYSTEM,
    ...named.map((path) => path.replace(/^~(?=\/)/, home)).filter((path) => isAbsolute(path)),
  ];
}

/** A read-only folder does not keep a program from connecting to a socket in it. Only Linux lists them. */
export function listeningSockets(): string[] {
  const table = ignoring([], () => readFileSync('/proc/net/unix', 'utf8')) ?? '';
  return [...new Set(table.match(/(?<= )\/.*$/gm))];
}
