import type { ErrorCode } from './error-codes.js';

/**
 * `invalid`: the input is wrong, and nothing was written. `refused`: the input is fine, but the store says no.
 * `unavailable`: something could not be reached or read, or an outcome is unknown.
 */
export type ErrorKind = 'invalid' | 'refused' | 'unavailable';

export interface ErrorDetails {
  /** The way out, as an exact command where there is one. */
  hint?: string;
  data?: Record<string, unknown>;
  cause?: unknown;
}

/** An expected failure. `code` is stable, for programs; `message` is for people and may improve. */
export class HandoffError extends Error {
  override readonly name = 'HandoffError';
  readonly kind: ErrorKind;
  readonly code: ErrorCode;
  readonly hint: string | null;
  readonly data: Record<string, unknown>;

  constructor(kind: ErrorKind, code: ErrorCode, message: string, { hint, data, cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.kind = kind;
    this.code = code;
    this.hint = hint ?? null;
    this.data = data ?? {};
  }
}

export function invalid(code: ErrorCode, message: string, details?: ErrorDetails): HandoffError {
  return new HandoffError('invalid', code, message, details);
}

export function refused(code: ErrorCode, message: string, details?: ErrorDetails): HandoffError {
  return new HandoffError('refused', code, message, details);
}

export function unavailable(code: ErrorCode, message: string, details?: ErrorDetails): HandoffError {
  return new HandoffError('unavailable', code, message, details);
}

/** Whether the operating system raised `error`, with one of `codes` if any are given. */
export function isSystemError(error: unknown, ...codes: string[]): error is NodeJS.ErrnoException {
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) return false;
  return codes.length === 0 || codes.includes(String(error.code));
}

/** Describes a full disk, a read-only folder and the like. Anything else that was not expected is a bug. */
export function asHandoffError(error: unknown): HandoffError | undefined {
  if (error instanceof HandoffError) return error;
  return isSystemError(error) ? storageError(error.message, error) : undefined;
}

/** Whether `error` may be blamed on the data that was being read, and not on this machine. */
export function isFaultOfData(error: unknown): error is HandoffError {
  return error instanceof HandoffError && !['read-only', 'disk-full', 'storage-failed'].includes(error.code);
}

/** The error for a failed read or write, given what git or the operating system said about it. */
export function storageError(message: string, cause?: unknown): HandoffError {
  if (/read-only file system|permission denied|insufficient permission|operation not permitted/i.test(message)) {
    const hint = "if a sandbox protects .git, approve this command to run outside it, or use 'git handoff mcp'";
    return unavailable('read-only', message, { hint, cause });
  }
  // git gives no reason when it has made a ref's lock file and cannot fill it.
  if (/no space left|quota exceeded|out of diskspace|couldn't write '.*\.lock'/i.test(message)) {
    return unavailable('disk-full', message, { hint: 'free some space, then run the command again', cause });
  }
  return unavailable('storage-failed', message, { hint: "run 'git handoff doctor'", cause });
}
