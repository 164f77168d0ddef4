// Finds the token for one host. It is kept in memory only, and is put in no variable, file or argument.
import type { Environment, Git } from '../git/git.js';
import { askProgram } from './ask-program.js';
import type { Descriptor } from './descriptor.js';

const HELPER_TIMEOUT_MS = 15_000;
const TOKEN_FORM = /^[!-~]+$/;

export class Token {
  readonly source: string;
  // Fields with `#` are hidden from JSON and from the printing of an object.
  readonly #secret: string;
  readonly #user: string | undefined;

  constructor(source: string, secret: string, user?: string) {
    this.source = source;
    this.#secret = secret;
    this.#user = user;
  }

  authorization(): string {
    if (this.#user === undefined) return `Bearer ${this.#secret}`;
    return `Basic ${Buffer.from(`${this.#user}:${this.#secret}`).toString('base64')}`;
  }

  /** For text from the host, which may quote the request. */
  maskIn(text: string): string {
    return text.replaceAll(this.authorization().replace(/^\w+ /, ''), '***').replaceAll(this.#secret, '***');
  }
}

export interface TokenSearch {
  git: Git;
  descriptor: Descriptor;
  page: URL;
  /** The address that git uses for the remote, which may hold a login. */
  remoteUrl: string;
  /** The user has named the kind of this host, and so vouches for it. */
  isNamed: boolean;
}

export async function findToken(search: TokenSearch): Promise<Token | undefined> {
  return fromVariables(search.git.env, search) ?? (await fromProgram(search)) ?? (await fromGit(search));
}

/** A variable that nothing ties to a host serves only a host whose kind the user has named. */
export function fromVariables(
  env: Environment,
  { descriptor, page, isNamed }: Pick<TokenSearch, 'descriptor' | 'page' | 'isNamed'>,
): Token | undefined {
  for (const { name, host } of descriptor.tokenVariables(env, page)) {
    const secret = env[name]?.trim() ?? '';
    if (TOKEN_FORM.test(secret) && (host ? namesHost(host, page) : isNamed)) return new Token(name, secret);
  }
  return undefined;
}

function namesHost(value: string, page: URL): boolean {
  const address = value.includes('://') ? value : `${page.protocol}//${value}`;
  return URL.canParse(address) && new URL(address).origin === page.origin;
}

async function fromProgram({ git, descriptor, page }: TokenSearch): Promise<Token | undefined> {
  const command = descriptor.tokenCommand;
  if (!command) return undefined;
  // Given a token in a variable, these programs print it for any host.
  const env = Object.fromEntries(Object.entries(git.env).filter(([name]) => !/_TOKEN$/i.test(name)));
  const words = command(page.host);
  const secret = await askProgram(words, env);
  if (!secret || !TOKEN_FORM.test(secret)) return undefined;
  // glab also prints a token that was stored without a host, for whichever host is asked about.
  const isForAnyHost = secret === (await askProgram(command('host.invalid'), env));
  return isForAnyHost ? undefined : new Token(words[0] ?? '', secret);
}

async function fromGit({ git, descriptor, page, remoteUrl }: TokenSearch): Promise<Token | undefined> {
  const isSameSite = URL.canParse(remoteUrl) && new URL(remoteUrl).origin === page.origin;
  const url = new URL(isSameSite ? remoteUrl : `${page.href}.git`);
  const { status, stdout } = await git.with(['-c', 'credential.interactive=false']).run(['credential', 'fill'], {
    input: `url=${url.href}\n\n`,
    // An empty GIT_ASKPASS also keeps git from trying core.askPass and SSH_ASKPASS.
    env: { GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: '', GCM_INTERACTIVE: 'never' },
    timeoutMs: HELPER_TIMEOUT_MS,
    network: true,
  });
  const field = (name: string): string | undefined => new RegExp(`^${name}=(.+)$`, 'm').exec(stdout.toString())?.[1];
  const password = field('password');
  if (status !== 0 || password === undefined) return undefined;
  const source = url.password ? "the remote's address" : "git's credential helper";
  if (descriptor.takesPassword) return new Token(source, password, field('username') ?? '');
  return TOKEN_FORM.test(password) ? new Token(source, password) : undefined;
}
