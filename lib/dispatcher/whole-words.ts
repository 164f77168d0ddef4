// An agent's question, verdict or result, fit for the ledger, which can never forget a secret.
import type { Context } from '../ledger/context.js';
import { formatBytes, LIMITS } from '../limits.js';
import { startOf } from '../views/budget.js';
import { commitMessageIn, withCommitMessage, withoutCommitMessage } from '../views/last-words.js';
import { SecretVariables } from '../workspace/secret-variables.js';
import { findSecret, findSecretAmong } from '../workspace/secrets.js';

/** Room for the line that says where the rest is. */
const MARK_BYTES = 200;
const MOST_LINES_LEFT_OUT = 20;
/** A user's own program may print a whole log, which would become the body of a commit. */
const SUMMARY_BYTES = 10_000;

/** Nothing is left out but the lines that look as if they hold a secret, and what is over the limit of any text. */
export async function storableWhole(words: string, context: Context): Promise<string> {
  const masked = new SecretVariables(context.repository.git.env).mask(words);
  const text = await withoutSecrets(masked.replaceAll('\0', '').trim().toWellFormed());
  return within(text, LIMITS.text - MARK_BYTES);
}

/** A finished worker's reply. The commit message that it offers stays whole, however long the summary before it. */
export async function storableResult(reply: string, context: Context): Promise<string> {
  // Masked before it is cut short, as half of a value could no longer be found.
  const masked = new SecretVariables(context.repository.git.env).mask(reply);
  const summary = await withoutSecrets(withoutCommitMessage(masked));
  return storableWhole(withCommitMessage(within(summary, SUMMARY_BYTES), commitMessageIn(masked)), context);
}

function within(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return `${startOf(text, bytes)}\n(Cut at ${formatBytes(bytes)}. The rest is in the log of the clone that ran it.)`;
}

async function withoutSecrets(text: string): Promise<string> {
  const kind = await findSecret(text);
  if (!kind) return text;
  const rows = text.split('\n').map((row, index) => ({ text: row, index }));
  // The later lines of a key do not look like a secret by themselves, so a text that has one is left out whole.
  const tries = /-----BEGIN |PRIVATE KEY/.test(text) ? 0 : MOST_LINES_LEFT_OUT;
  for (let count = 0; count < tries; count++) {
    const found = await findSecretAmong(rows);
    if (!found) break;
    rows[found.index] = { text: leftOut(found.kind), index: found.index };
  }
  const rest = rows.map((row) => row.text).join('\n');
  return (await findSecret(rest)) ? leftOut(kind) : rest;
}

function leftOut(kind: string): string {
  return `(left out, as it looks as if it holds ${kind}; it is in the log)`;
}
