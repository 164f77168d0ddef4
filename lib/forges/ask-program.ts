import { parse } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Environment } from '../git/git.js';
import { launch } from '../launcher/launch.js';
import { findProgram } from '../launcher/paths.js';

const TIMEOUT_MS = 15_000;

/** What one of the user's programs prints. Undefined if it is not installed, or fails. Nothing of it is shown or logged. */
export async function askProgram([name = '', ...args]: string[], env: Environment): Promise<string | undefined> {
  // It runs outside the project, whose files could otherwise stand in for the program or its settings.
  const cwd = parse(process.execPath).root;
  const program = findProgram(name, cwd, env);
  if (program === undefined) return undefined;
  const { child, exited } = launch(
    { words: [program, ...args], cwd, env, input: '', timeoutMs: TIMEOUT_MS },
    { outputs: ['pipe', 'pipe'], endsLeftovers: true },
  );
  child.stderr?.resume();
  try {
    const [output, { exitStatus }] = await Promise.all([child.stdout ? text(child.stdout) : '', exited]);
    return exitStatus === 0 ? output.trim() : undefined;
  } catch {
    return undefined;
  }
}
