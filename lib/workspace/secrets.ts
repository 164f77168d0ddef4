// Finds likely secrets. It says what kind it found, and never the value.
import type { Environment } from '../git/git.js';
import { chunksOf } from './secret-text.js';
import { assignsSecret, isStockPassword } from './secret-values.js';
import { SecretVariables } from './secret-variables.js';

// secretlint's rules match only the exact shapes of today's keys, and have none for several of these.
const OWN_RULES: [kind: string, pattern: RegExp][] = [
  ['a model provider key', /\bsk-(?:ant|proj|svcacct|admin|or)-[\w-]{20}|\bsk-(?=[a-z]{0,64}[A-Z\d])[A-Za-z\d]{32}/],
  ['a model provider key', /\bAIza[\w-]{35}|\b(?:hf|gsk|r8)_[A-Za-z\d]{34}|\b(?:xai|pplx)-[A-Za-z\d]{40}/],
  ['a GitHub token', /\bgh[pousr]_[A-Za-z\d]{36}|\bgithub_pat_\w{50}/],
  ['a GitLab token', /\bgl(?:pat|ptt|dt|rt|cbt|oas|soat|agent|imt|ft)-[\w-]{20}/],
  ['an AWS key', /\b(?:AKIA|ASIA)(?![A-Z\d]{9}EXAMPLE)[A-Z\d]{16}\b/],
  ['an AWS key', /secret_?access_?key["']?\s{0,8}[:= ]\s{0,8}["']?(?![\w/+]{30}EXAMPLEKEY)[a-z\d/+]{40}/i],
  ['a Stripe key', /\b[sr]k_(?:live|test)_(?=[a-z]{0,99}[A-Z\d])(?![xX]{4})[A-Za-z\d]{20}|\bwhsec_[A-Za-z\d+/]{32}/],
  ['a Google token', /\bya29\.[\w-]{40}|\bGOCSPX-[\w-]{28}/],
  ['a registry token', /\bpypi-AgE[\w-]{50}|\bdckr_pat_[\w-]{27}|\brubygems_[a-f\d]{48}/],
  [
    "a hosting service's token",
    /\b(?:do[opr]_v1_|sbp_|dapi)[a-f\d]{32}|\b(?:nfp_|hv[sb]\.|tskey-[a-z]{3,6}-)[\w-]{24}/,
  ],
  ['a chat bot token', /discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/[\w-]{60}|\d{8}:AA[\w-]{33}(?![\w-])/],
  ['a JSON Web Token', /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{4,8000}\.[\w-]{20}/],
  ['a private key', /\bAGE-SECRET-KEY-1[A-Z\d]{58}/],
  ['a private key', /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?[A-Za-z\d+/]{16}/],
  ['a bearer token', /\bbearer[ \t]{1,8}(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20}/i],
  [
    'an authorization header',
    /\bauthorization["']?[:=] ?["']?(?:bearer|basic|token) (?!your|[a-z]+_token\b)[\w.~+/=-]{16}/i,
  ],
  [
    'a password for curl',
    /\bcurl\b[^\n]{0,2000}?\s(?:-[uU] ?|--(?:proxy-)?user )["']?[^\s:"']{0,256}:(?![$<{%*]|(?:password|pass|x{3,})\b)[^\s"']{4}/i,
  ],
  ['a URL with a password', /:\/\/[^\s:/@]{0,256}:(?![$<{%*]\D|\*@|(?:password|pass|x{3,})@)[^\s/@"'`]{1,256}@[\w[]/i],
];

// A host that is this machine, a service beside it in a container network, or one that is reserved for examples.
const NEARBY_HOST = String.raw`(?:[a-z][\w-]{0,62}|127(?:\.\d{1,3}){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal|(?:[\w-]{1,63}\.){0,4}(?:localhost|test|example|example\.(?:com|org|net)))(?![\w@-]|\.\w)`;
const NEARBY_LOGINS = [
  new RegExp(String.raw`(?<=:\/\/)([^\s:/@]{0,32}):([^\s/@]{1,32})@(?=${NEARBY_HOST})`, 'gi'),
  /\s(?:-u ?|--user )["']?([\w-]{1,32}):([^\s"']{1,32})(?=[^\n]{0,200}?[\s/](?:localhost|127\.0\.0\.1)(?![\w.-]))/g,
];

// Everything that only secretlint finds has a word this long, so most text need not wait for it to load.
const LONG_WORD = /\S{20}/;

/** The kind of the first likely secret, such as 'a GitHub token'. The values of `env`'s secret-looking variables count too. */
export async function findSecret(source: string | Buffer, env: Environment = {}): Promise<string | undefined> {
  const variables = new SecretVariables(env);
  for (const text of chunksOf(source)) {
    const shape = await shapeIn(withoutStockLogins(text));
    if (shape) return shape;
    const variable = variables.foundIn(text);
    if (variable) return kindOfVariable(variable);
    if (assignsSecret(text)) return 'a password or key in a setting';
  }
  return undefined;
}

export function kindOfVariable(name: string): string {
  return `the value of $${name}`;
}

/** The first of many texts that holds a likely secret. They are checked together, which is far cheaper. */
export async function findSecretAmong<Item extends { text: string }>(
  items: Item[],
  env: Environment = {},
): Promise<(Item & { kind: string }) | undefined> {
  const kind = await findSecret(items.map(({ text }) => text).join('\n'), env);
  if (!kind) return undefined;
  if (items.length === 1) return { ...(items[0] as Item), kind };
  const half = items.length >> 1;
  return (await findSecretAmong(items.slice(0, half), env)) ?? findSecretAmong(items.slice(half), env);
}

async function shapeIn(text: string): Promise<string | undefined> {
  return OWN_RULES.find(([, pattern]) => pattern.test(text))?.[0] ?? askSecretlint(text);
}

/** A log-in such as postgres:postgres@localhost is in every test log, and opens nothing for whoever reads it. */
function withoutStockLogins(text: string): string {
  const unlessStock = (login: string, user: string, password: string): string =>
    isStockPassword(password, user) ? '' : login;
  return NEARBY_LOGINS.reduce((rest, pattern) => rest.replace(pattern, unlessStock), text);
}

async function askSecretlint(content: string): Promise<string | undefined> {
  if (!LONG_WORD.test(content)) return undefined;
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // secretlint's profiler keeps every mark and searches them all, so a process that runs all night would slow to a halt.
  secretLintProfiler.mark = (): void => {};
  // Without the filter rule, a 'secretlint-disable' in a command's output turns nothing off.
  const rules = preset.rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content, filePath: 'text', ext: '.txt', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages[0] && `a credential (${messages[0].ruleId.replace('@secretlint/secretlint-rule-', '')})`;
}
