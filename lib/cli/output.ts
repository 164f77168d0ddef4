// The one place that turns an outcome or an error into text or JSON, and an exit status.
import { fstatSync, writeSync } from 'node:fs';
import { asHandoffError, type ErrorKind, isSystemError } from '../errors.js';
import { printable, printableJson } from '../views/text.js';
import type { Outcome } from './command.js';

const EXIT_STATUS: Record<ErrorKind, number> = { invalid: 2, refused: 3, unavailable: 7 };
const BUG = 70;
const STDOUT = 1;
const STDERR = 2;

/** Results go to standard output, and all else to standard error. */
export class Output {
  json: boolean;
  private readonly warnings = new Set<string>();
  private midLine = false;

  constructor(json: boolean) {
    this.json = json;
  }

  warn(message: string): void {
    if (!this.json && !this.warnings.has(message)) this.tell(`warning: ${message}`);
    this.warnings.add(message);
  }

  /** A line for the person watching, which is no part of the result. */
  tell(message: string): void {
    write(STDERR, `${this.midLine ? '\n' : ''}${printable(message)}\n`);
    this.midLine = false;
  }

  /** A captured command's own bytes. With --json they must stay out of the reply. */
  passThrough(chunk: Uint8Array): void {
    write(this.json ? STDERR : STDOUT, chunk);
    this.midLine = chunk.at(-1) !== 10;
  }

  progress(activity: string, done: number, total: number): void {
    if (!fstatSync(STDERR).isCharacterDevice() || !process.stderr.isTTY) return;
    write(STDERR, done < total ? `\r${activity}: ${Math.floor((100 * done) / total)}% (${done}/${total})` : '\r\x1b[K');
  }

  succeed({ data, text, exit = 0 }: Outcome): number {
    if (this.json) write(STDOUT, `${printableJson({ ok: true, data, warnings: [...this.warnings] })}\n`);
    else if (typeof text !== 'string') write(STDOUT, text);
    else if (text !== '') write(STDOUT, `${printable(text)}\n`);
    return exit;
  }

  fail(thrown: unknown): number {
    const error = asHandoffError(thrown);
    const { code, message, hint, data } = error ?? {
      code: 'internal-error',
      message: `this is a bug in git-handoff: ${thrown instanceof Error ? thrown.stack : String(thrown)}`,
      hint: null,
      data: {},
    };
    try {
      if (this.json)
        write(
          STDOUT,
          `${printableJson({ ok: false, error: { code, message, hint, data }, warnings: [...this.warnings] })}\n`,
        );
      else this.tell([`error: ${message}`, ...(hint?.split('\n') ?? []).map((line) => `hint: ${line}`)].join('\n'));
    } catch {
      // There is nowhere left to say it, and the exit status still does.
    }
    return error ? EXIT_STATUS[error.kind] : BUG;
  }
}

/** Writes at once and in order, without the cost of starting Node's streams. A reader that has gone away is no error. */
function write(fd: number, data: string | Uint8Array): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let offset = 0; offset < bytes.length; ) {
    try {
      offset += writeSync(fd, bytes, offset);
    } catch (error) {
      if (isSystemError(error, 'EPIPE', 'EOF', 'ECONNRESET')) return;
      if (!isSystemError(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}
