// Asks the person at the terminal.
import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import type { Context } from '../ledger/context.js';
import type { Output } from './output.js';

/** An agent may have a terminal too, but a question there would reach nobody who may answer it. */
export function canAsk(output: Output, { isAgent }: Pick<Context, 'isAgent'>): boolean {
  return output.isTerminal && isatty(0) && !output.json && !isAgent;
}

/** The answer, or undefined after Ctrl+C or Ctrl+D. */
export async function ask(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
  terminal.close();
  return answer?.trim();
}
