// Finds and masks the values of secret variables. Unlike a likely shape, such a value is known to be a secret.
import type { Environment } from '../git/git.js';
import {
  digestOfSecret,
  encodeDigests,
  inheritedDigests,
  isDigestedIn,
  SECRET_DIGESTS,
  type SecretDigest,
} from './secret-digests.js';
import { chunksOf, plainText } from './secret-text.js';
import { type SecretValue, secretValues } from './secret-values.js';

export class SecretVariables {
  /** Whether the caller is an agent that we started. It cannot declare one of these values harmless, as a person can. */
  readonly areBinding: boolean;
  private readonly values: SecretValue[];
  private readonly digests: SecretDigest[];

  constructor(env: Environment) {
    const inherited = inheritedDigests(env);
    this.values = secretValues(env).map((value) => ({ ...value, forms: value.forms.map(plainText).filter(Boolean) }));
    // A weak password can be guessed from its digest, so the digests are a secret too.
    const encoded = env[SECRET_DIGESTS];
    if (encoded && inherited.length > 0)
      this.values.push({ name: SECRET_DIGESTS, forms: [encoded], literals: [encoded] });
    const known = new Set(inherited.length > 0 ? this.ownDigests().map(String) : []);
    this.digests = inherited.filter((digest) => !known.has(String(digest)));
    this.areBinding = inherited.length > 0;
  }

  get isEmpty(): boolean {
    return this.values.length + this.digests.length === 0;
  }

  /** The name of the first variable whose value is in the source, in any form that a program may print it in. */
  foundIn(source: string | Buffer): string | undefined {
    if (this.isEmpty) return undefined;
    for (const text of chunksOf(source)) {
      const lines = `\n${text.replaceAll('\r', '\n')}\n`;
      const name =
        this.values.find(({ forms }) => forms.some((form) => lines.includes(form)))?.name ??
        this.digests.find((digest) => isDigestedIn(lines, digest))?.[0];
      if (name) return name;
    }
    return undefined;
  }

  /** The text with `$NAME` in place of each value. A line that holds a value in another form is replaced whole. */
  mask(text: string): string {
    if (!this.foundIn(text)) return text;
    const literals = this.values.flatMap(({ name, literals }) => literals.map((literal) => ({ name, literal })));
    // The longest goes first, as one value may hold another.
    literals.sort((first, second) => second.literal.length - first.literal.length);
    const masked = literals.reduce((rest, { name, literal }) => rest.replaceAll(literal, () => `$${name}`), text);
    if (!this.foundIn(masked)) return masked;
    return masked.replace(/.+/g, (line) => {
      const name = this.foundIn(line);
      return name ? `$${name}` : line;
    });
  }

  /** The variable by which a child process knows these values, even those that it does not inherit. */
  forChild(): Environment {
    return { [SECRET_DIGESTS]: encodeDigests([...this.ownDigests(), ...this.digests]) };
  }

  private ownDigests(): SecretDigest[] {
    return this.values.flatMap(({ name, forms }) => forms.map((form) => digestOfSecret(name, form)));
  }
}
