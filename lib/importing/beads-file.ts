// Reads a beads export, which has one JSON object a line.
import { HandoffError, invalid } from '../errors.js';
import type { BeadsIssue, Unmapped } from '../generated/types.js';
import { validate } from '../generated/validators/input/beads-issue.js';
import { assertBytesWithin, assertItemsWithin, LIMITS } from '../limits.js';
import { assertShape, parseJson } from '../shapes.js';
import { canonicalJson, sha256 } from '../signing/canonical.js';
import { decodeText } from '../workspace/input.js';
import { Tally } from './unmapped.js';

export interface IssueLine {
  line: number;
  /** An issue without an id is known by its content, so that it too is imported only once. */
  id: string;
  issue: BeadsIssue;
}

export interface BeadsFile {
  issues: IssueLine[];
  tombstones: number;
  unmapped: Unmapped[];
}

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$/;

export function readBeadsFile(bytes: Uint8Array): BeadsFile {
  const latest = new Map<string, IssueLine>();
  const tally = new Tally();
  for (const [index, content] of linesOf(bytes).entries()) {
    const line = index + 1;
    atLine(line, () => {
      const text = decodeText(content, 'it').trim();
      if (text === '') return;
      const read = readIssue(text);
      if (!read) return tally.add('not-an-issue', line);
      // A merge of two exports leaves both versions of an issue.
      const earlier = latest.get(read.id);
      if (earlier) tally.add('repeated-id', line);
      if (!earlier || updatedAt(read.issue) >= updatedAt(earlier.issue)) latest.set(read.id, { line, ...read });
    });
  }
  const issues = [...latest.values()].filter(({ issue }) => issue.status !== 'tombstone');
  return { issues, tombstones: latest.size - issues.length, unmapped: tally.summary() };
}

/** Splits the file into lines, and checks their number and sizes before any is parsed. */
function linesOf(bytes: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(10, start) + 1 || bytes.length;
    assertItemsWithin('the list of lines', lines.push(bytes.subarray(start, end)), LIMITS.importedLines);
    atLine(lines.length, () => assertBytesWithin('it', end - start, LIMITS.importedLine));
  }
  return lines;
}

/** Undefined for a line that is about something else, such as a header or a memory. */
function readIssue(text: string): Omit<IssueLine, 'line'> | undefined {
  const value = parseJson(text, 'it', LIMITS.jsonValues);
  const has = (field: string): boolean => typeof value === 'object' && value !== null && field in value;
  if (has('_type') ? (value as BeadsIssue)._type !== 'issue' : has('_schema') && !has('title')) return undefined;
  if (has('uid') && has('state') && !has('status')) {
    throw invalid('invalid-field', "it comes from 'git handoff export', not from beads", {
      hint: "to move a store, use 'git handoff backup' and 'git handoff restore'",
    });
  }
  const issue = assertShape(validate, value, 'the issue');
  // The issue is checked as it will be nested in an envelope, so that a refusal can still name its line.
  const stored = canonicalJson({ payload: { meta: { beads: issue } } });
  parseJson(stored, 'with its envelope, the issue');
  return { id: issue.id || `sha256:${sha256(stored)}`, issue };
}

function updatedAt(issue: BeadsIssue): string {
  return toUtc('updated_at', issue.updated_at) ?? '';
}

export function toUtc(field: string, time: string | null | undefined): string | undefined {
  if (!time) return undefined;
  const day = RFC_3339.exec(time)?.[1];
  // Date rolls 30 February over into March, so the day must come back as it was written.
  const isRealDay = day && new Date(day).toJSON()?.startsWith(day);
  // Given a space for the T, Date guesses at the format, and takes the year 0001 for 2001.
  const utc = isRealDay && new Date(time.replace(' ', 'T')).toJSON();
  if (utc && /^\d{4}-/.test(utc)) return utc;
  throw invalid('invalid-field', `'${field}' must be an RFC 3339 time, such as 2026-01-31T09:00:00Z`, {
    data: { field },
  });
}

/** Adds the line's number to any complaint about the input. */
export function atLine<Result>(line: number, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw cause instanceof HandoffError ? faultAt(line, cause) : cause;
  }
}

export function faultAt(line: number, cause: HandoffError, message: string = cause.message): HandoffError {
  const hint = cause.hint ?? 'nothing was imported; correct that line and run the command again';
  return invalid(cause.code, `line ${line}: ${message}`, { data: { ...cause.data, line }, hint, cause });
}
