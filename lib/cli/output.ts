// The one place that turns an outcome or an error into text or JSON, and an exit status.
import { writeSync } from 'node:fs';
import { isatty as isTerminal } from 'node:tty';
import { asHandoffError, type ErrorKind, isSystemError } from '../errors.js';
import { ignoring } from '../files.js';
import { shellLine } from '../model/command-line.js';
import { printable, printableJson } from '../views/text.js';
import { colourize } from './colour.js';
import type { Outcome } from './command.js';

const EXIT_STATUS: Record<ErrorKind, number> = { invalid: 2, refused: 3, unavailable: 7 };
const BUG = 70;
const STDOUT = 1;
const STDERR = 2;
const ACTS_AS_AGENT =
  /handoff (capture|claim|resume|scan --task|release|done|submit|yield|move|wait|inbox)\b( \w[\w.-]*)?/g;

/** Results go to standard output, and all else to standard error. */
export class Output {
  json: boolean;
  /** The flags that said who is acting. A hint's command would not work without them. */
  identity: { as?: string; session?: string } = {};
  private readonly warnings = new Set<string>();
  private midLine = false;

  constructor(json: boolean) {
    this.json = json;
  }

  /** How wide a table may be. Only a terminal has a width: a pipe gets every line whole. */
  get columns(): number {
    return (isTerminal(STDOUT) && process.stdout.columns) || Number.POSITIVE_INFINITY;
  }

  get isTerminal(): boolean {
    return isTerminal(STDOUT);
  }

  /** Text as it would be printed on standard output, for a pager. */
  styled(text: string): string {
    return forPeople(STDOUT, text);
  }

  /** Never throws: a terminal that was closed must not stop the write that is under way. */
  warn(message: string): void {
    if (!this.json && !this.warnings.has(message)) ignoring([], () => this.tell(`warning: ${message}`));
    this.warnings.add(message);
  }

  /** A line for the person watching, which is no part of the result. */
  tell(message: string): void {
    write(STDERR, `${this.midLine ? '\n' : ''}${forPeople(STDERR, message)}\n`);
    this.midLine = false;
  }

  /** One line of a result that comes in parts. False once nobody reads it. */
  line(text: string): boolean {
    return write(STDOUT, `${text}\n`);
  }

  /** A captured command's own bytes. With --json they must stay out of the reply. */
  passThrough(chunk: Uint8Array): void {
    write(this.json ? STDERR : STDOUT, chunk);
    this.midLine = chunk.at(-1) !== 10;
  }

  progress(activity: string, done: number, total: number): void {
    if (!isTerminal(STDERR)) return;
    write(STDERR, done < total ? `\r${activity}: ${Math.floor((100 * done) / total)}% (${done}/${total})` : '\r\x1b[K');
  }

  succeed({ data, text, exit = 0 }: Outcome): number {
    if (this.json) write(STDOUT, `${printableJson({ ok: true, data, warnings: [...this.warnings] })}\n`);
    else if (typeof text !== 'string') write(STDOUT, text);
    else if (text !== '') write(STDOUT, `${forPeople(STDOUT, text)}\n`);
    return exit;
  }

  fail(thrown: unknown): number {
    const error = asHandoffError(thrown);
    const { code, message, data } = error ?? {
      code: 'internal-error',
      message: `this is a bug in git-handoff: ${thrown instanceof Error ? thrown.stack : String(thrown)}`,
      data: {},
    };
    const hint = error?.hint ? this.withIdentity(error.hint) : null;
    try {
      if (this.json)
        write(
          STDOUT,
          `${printableJson({ ok: false, error: { code, message, hint, data }, warnings: [...this.warnings] })}\n`,
        );
      else this.tell([`error: ${message}`, ...(hint?.split('\n') ?? []).map((line) => `hint: ${line}`)].join('\n'));
    } catch {
      // The error cannot be printed, but the exit status still reports it.
    }
    return error ? EXIT_STATUS[error.kind] : BUG;
  }

  private withIdentity(hint: string): string {
    const { as, session } = this.identity;
    const flags = shellLine([...(as ? ['--as', as] : []), ...(session ? ['--session', session] : [])]);
    return flags && !hint.includes('--as ') ? hint.replace(ACTS_AS_AGENT, (command) => `${command} ${flags}`) : hint;
  }
}

function forPeople(fd: typeof STDOUT | typeof STDERR, text: string): string {
  const { NO_COLOR, TERM } = process.env;
  return isTerminal(fd) && !NO_COLOR && TERM !== 'dumb' ? colourize(printable(text)) : printable(text);
}

/** Writes at once and in order, without the cost of starting Node's streams. A reader that has gone away is no error. */
function write(fd: number, data: string | Uint8Array): boolean {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let offset = 0; offset < bytes.length; ) {
    try {
      offset += writeSync(fd, bytes, offset);
    } catch (error) {
      if (isSystemError(error, 'EPIPE', 'EOF', 'ECONNRESET')) return false;
      if (!isSystemError(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  return true;
}
