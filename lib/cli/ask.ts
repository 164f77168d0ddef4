// Asks the person at the terminal.
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { Context } from '../ledger/context.js';
import type { Output } from './output.js';

/** The lines of one paste arrive within this time. */
const PASTE_MS = 50;

/** An agent may have a terminal too, but a question there would reach nobody who may answer it. */
export function canAsk(output: Output, { isAgent }: Pick<Context, 'isAgent'>): boolean {
  return output.isTerminal && isatty(0) && !output.json && !isAgent;
}

/** The answer, or undefined after Ctrl+C or Ctrl+D. `isFreeText` takes the further lines of a paste too. */
export async function ask(question: string, { isFreeText = false } = {}): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: '' });
  const further: string[] = [];
  terminal.on('line', (line) => further.push(line));
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  let answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
  if (isFreeText && answer !== undefined) {
    await sleep(PASTE_MS);
    answer = [answer, ...further, terminal.line].join('\n');
  }
  terminal.close();
  return answer?.trim();
}
