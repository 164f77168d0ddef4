// The files that the relay's commands read and write.
import { invalid, isSystemError } from '../errors.js';
import { createFile } from '../files.js';
import type { RelayView } from '../generated/types.js';
import { LIMITS } from '../limits.js';
import { plural } from '../views/text.js';
import type { Outcome } from './command.js';
import { required, text } from './flags.js';
import type { Invocation } from './invocation.js';

export const OUTPUT_FLAG = { output: text("A new file to write, or '-' for standard output") };
export const TOKEN_FLAG = { 'token-file': text('A file that holds the bearer token which both sides share') };

export function readToken(invocation: Invocation, path: string | undefined): Promise<string> {
  return invocation.readText(required('--token-file', path), 'the token file', LIMITS.token);
}

/** Never replaces a file: it may be one that the peer sent. */
export function writeOutput({ output }: Invocation, path: string, relay: RelayView, content: string): Outcome {
  const bytes = Buffer.from(content);
  const data = { relay, output: path, bytes: bytes.length };
  if (path === '-' && output.json) throw invalid('usage', '--output - and --json cannot be used together');
  if (path === '-') return { data, text: bytes };
  try {
    createFile(path, bytes);
  } catch (cause) {
    if (!isSystemError(cause, 'EEXIST', 'ENOENT', 'ENOTDIR', 'EISDIR')) throw cause;
    const details = { data: { field: 'output' }, hint: 'name a new file, in a folder that exists', cause };
    if (cause.code === 'EEXIST') throw invalid('file-exists', `'${path}' already exists`, details);
    throw invalid('unwritable-file', `cannot write '${path}': ${cause.code}`, details);
  }
  return { data, text: `Wrote ${plural(relay.stages.length, 'stage')} of '${relay.id}' to ${path}.` };
}
