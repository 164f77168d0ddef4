// Secrets of no known shape, which only their names give away: variables of the environment, and settings in a text.
import type { Environment } from '../git/git.js';

export interface SecretValue {
  name: string;
  /** What to search for: the value, or a part that stands for it, in each form in which a program may print it. */
  forms: string[];
  /** What to mask: the value as it is, and each long line of it. */
  literals: string[];
}

const PASSWORD_NAME = /(?:^|_)(?:[A-Z]*PASSWORD|PASSWD|PASSPHRASE|PASS)(?:_|$)|_PWD$/;
const TOKEN_NAME =
  /(?:^|_)(?:[A-Z]*(?:TOKEN|SECRET)|CREDENTIALS?|(?:API|ACCESS|ACCOUNT|PRIVATE|SECRET)_?KEY)(?:_|$)|_(?:PAT|AUTH)$/;
/** A variable's name that ends so is usually a secret's. In a text, `sortKey` and the like are far more common. */
const KEY_NAME = /(?<!PUBLIC|PUB|PUBLISHABLE|CACHE|GPG|PROJECT|IDEMPOTENCY|PARTITION|PRIMARY|SORT)_KEY$/;
/** These say something about a secret, and do not hold it. */
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|URL|URI|ENDPOINT|HOST|ID|ARN|NAME|USER|USERNAME|TYPE|MODE|METHOD|HELPER|COMMAND|CMD|ENV|VAR|HEADER|FIELD|PREFIX|PATTERN|REGEX|LENGTH|LIMIT|TTL|EXPIRY|EXPIRATION|AT|VERSION|HASH|SHA\d*)$|(?:PAGE|NEXT|CONTINUATION|CSRF|XSRF)_?TOKEN/;

/** What images, tutorials and test suites ship with. */
const STOCK_PASSWORD =
  /^(?:(?:my|test|dev|db|root|admin|example|guest|local)[_-]?)?(?:secret[_-]?)?(?:password|passw0rd|passwd|pass|pwd|pw|secret|admin|root|guest|user|test|testing|dev|example|default|changeme|changeit|postgres|postgresql|mysql|mariadb|mongo|mongodb|redis|rabbitmq|minioadmin|neo4j|elastic|keycloak|localstack|123456)(?:1|123|1234)?!?$/i;
const PLACEHOLDER = /^[$<{%*[(#]|\$[{(]|\{\{/;
const STAND_IN = /\.\.\.|\*{3}|x{4}|your|example|dummy|fake|placeholder|redacted|change_?me/i;
/** A generated password may hold any punctuation, so it passes for code only in these unmistakable forms. */
const REFERENCE = /^\$\{[A-Za-z_{]|^\$\(\w+(?:\W|$)|^\{\{|^<[\w -]+>|^(?:process|os|env|config|settings|secrets)\./;
const CHARACTER_CLASSES = [/[a-z]/, /[A-Z]/, /\d/, /[!#%&*+=?@^~|]/];
const PATH = /^(?:~|\.{1,2}|\/[a-z][a-z\d_.-]*|\/Users|[A-Z]:)[\\/]/;
const CODE =
  /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^[A-Za-z_$][\w$]{0,19}(?:\??\.[A-Za-z_$][\w$]{0,39})+(?:[+-]\d)?$|^[\w$.?]+[([<]/;
const KEYWORD = /^(?:true|false|null|none|undefined|string|required|optional|enabled|disabled)$/i;

// It finds the last word of a name first and then looks back, so that other words cost nothing.
const SETTING =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth|pat)(?:_[a-z\d]{1,12}){0,2}(?<=(?<name>[\w-]{3,64}))(?<sign>\\?["']? {0,8}(?:=>|:=|[:=]) {0,8}| )(?=(?<quote>\\?["']|)(?<value>[^\s"'`\\]{6,256}))/gi;
const URL_PASSWORD = /:\/\/(?<user>[^\s:/@]{0,256}):(?<password>[^\s/@]{1,256})@/;
const SHORTEST_VALUE = 6;
const SHORTEST_LINE = 16;
const LONGEST_FORM = 200;

export function isStockPassword(password: string, user?: string): boolean {
  return STOCK_PASSWORD.test(password) || password === user;
}

/** The values of secret-looking variables, and the passwords in any variable's URL, unless they are stock ones. */
export function secretValues(env: Environment): SecretValue[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    const { user, password } = URL_PASSWORD.exec(value)?.groups ?? {};
    const upper = wordsOf(name);
    const isNamed = (kindOfName(upper) !== undefined || KEY_NAME.test(upper)) && !PATH.test(value);
    // A database for tests often has its user's name for a password.
    const owner = user ?? (/PASS(WORD)?$/.test(name) ? env[name.replace(/PASS(WORD)?$/, 'USER')] : undefined);
    const secret = password ?? (isNamed ? longestLine(value) : '');
    if (secret.length < SHORTEST_VALUE || KEYWORD.test(secret) || isStockPassword(secret, owner)) return [];
    // A plain word or number may be in any text by chance, so it counts only on a line of its own, as `printenv` gives it.
    const isWord = /^(?:[a-z]{0,11}|[^a-z]{0,11})$/i.test(secret);
    if (isWord) return { name, forms: [`\n${secret}\n`], literals: [] };
    const longLines = password ? [] : value.split(/\s*\n\s*/).filter((line) => line.length >= SHORTEST_LINE);
    return { name, forms: formsOf(secret.slice(0, LONGEST_FORM).toWellFormed()), literals: [secret, ...longLines] };
  });
}

/** Whether a variable is named or shaped like a secret. Switches, counts and a test database's stock password are not. */
export function looksSecret(name: string, value: string): boolean {
  const { user, password } = URL_PASSWORD.exec(value)?.groups ?? {};
  if (password) return !isStockPassword(password, user);
  const upper = wordsOf(name);
  const kind = kindOfName(upper) ?? (KEY_NAME.test(upper) ? 'token' : undefined);
  if (!kind || KEYWORD.test(value) || /^\d{0,3}$/.test(value)) return /:\/\/[^\s:/@]{20,}@/.test(value);
  return !(kind === 'password' && isStockPassword(value));
}

/** Whether a text gives a secret-looking name a value, as in `DB_PASSWORD=…`, `"apiKey": "…"` or `--token …`. */
export function assignsSecret(text: string): boolean {
  for (const { groups } of text.matchAll(SETTING)) {
    const { name = '', sign = '', quote, value = '' } = groups ?? {};
    if (sign === ' ' && !name.startsWith('--')) continue;
    const isVariable = sign === '=' && /^[A-Z][A-Z\d_]*$/.test(name);
    const kind = kindOfName(wordsOf(name)) ?? (isVariable && KEY_NAME.test(name) ? 'token' : undefined);
    // Outside a variable, these end a bare value: in a query, a connection string or code.
    const bare = quote || isVariable ? value : (value.split(/[&;,)}\]]/)[0] as string);
    if (kind && isSecretLike(bare, kind, isVariable)) return true;
  }
  return false;
}

function wordsOf(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toUpperCase();
}

/** `name` is in upper case, with `_` between its words. */
function kindOfName(name: string): 'password' | 'token' | undefined {
  if (ABOUT_A_SECRET.test(name)) return undefined;
  if (PASSWORD_NAME.test(name)) return 'password';
  return TOKEN_NAME.test(name) ? 'token' : undefined;
}

/** Code is full of `password: string` and `token = next`, so only a variable, `NAME=value`, counts without a digit. */
function isSecretLike(value: string, kind: 'password' | 'token', isVariable: boolean): boolean {
  const isGenerated = isVariable && CHARACTER_CLASSES.filter((pattern) => pattern.test(value)).length >= 3;
  const exempt = isGenerated ? [REFERENCE, STAND_IN, PATH] : [PLACEHOLDER, STAND_IN, PATH, CODE, KEYWORD];
  if (isStockPassword(value) || exempt.some((pattern) => pattern.test(value))) return false;
  const isMixed = /[a-z]/i.test(value) && /\d/.test(value);
  if (kind === 'password') return isVariable || (isMixed && value.length >= 7);
  return isVariable ? value.length >= (isMixed ? 8 : 16) : isMixed && /^[\w+/=.~:-]{16,}$/.test(value);
}

/** Of a key with several lines, one is enough, and is found whatever ends the lines. */
function longestLine(value: string): string {
  return value
    .split(/\r?\n/)
    .reduce((longest, line) => (line.length > longest.length ? line : longest))
    .trim();
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // The last group of base64 depends on what follows, such as the newline from `echo`.
  const base64 = bytes.toString('base64', 0, bytes.length - (bytes.length % 3));
  const forms = [
    secret,
    bytes.toString('latin1'),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    base64,
  ];
  return [...new Set(forms)];
}
