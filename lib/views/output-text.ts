import { stripVTControlCharacters } from 'node:util';
import { printable } from './text.js';

const LINES = 40;
const BYTES = 2500;

/** The end of a command's output, which is where most commands say what failed, as a terminal would have left it. */
export function endOfOutput(output: Buffer, bytes: number = BYTES): string {
  const all = stripVTControlCharacters(output.subarray(-bytes).toString()).trimEnd().split(/\r?\n/);
  const whole = output.length > bytes && all.length > 1 ? all.slice(1) : all;
  const shown = whole.slice(-LINES).map((line) => line.slice(line.lastIndexOf('\r') + 1));
  return printable([...(output.length > bytes || whole.length > LINES ? ['…'] : []), ...shown].join('\n'));
}
