// The user's settings for the sandbox. They are in git's config and never in the project, so that no change can loosen them.
import { isAbsolute, resolve } from 'node:path';
import { invalid } from '../errors.js';
import { repeatedSetting } from '../git/repository.js';
import type { Context } from '../ledger/context.js';
import { splitWords } from '../model/command-line.js';

export interface SandboxSettings {
  /** The words of the user's own wrapper. */
  wrapper: string[] | undefined;
  readable: string[];
  writable: string[];
}

/** A misspelt value is refused, so that it never passes for `off`. */
export function isSandboxOn({ repository, noSandbox }: Context): boolean {
  const value = repository.config.get('handoff.sandbox') ?? 'on';
  if (noSandbox || /^(off|false|no|0)$/i.test(value)) return false;
  if (/^(on|true|yes|1)$/i.test(value)) return true;
  throw invalid('invalid-config', `handoff.sandbox is ${JSON.stringify(value)}, and must be 'on' or 'off'`);
}

export function sandboxSettings({ repository, home }: Context): SandboxSettings {
  const inHome = (text: string): string => text.replace(/^~(?=\/|$)/, home ?? '~');
  const paths = (key: string): string[] =>
    repeatedSetting(repository, key).map((value) => {
      if (isAbsolute(inHome(value))) return resolve(inHome(value));
      throw invalid('invalid-config', `${key} is ${JSON.stringify(value)}, which is not a full path`, {
        hint: "start it with '/' or '~/'",
      });
    });
  const line = repository.config.get('handoff.sandboxcommand');
  return {
    wrapper: line ? splitWords(line, 'handoff.sandboxCommand').map(inHome) : undefined,
    readable: paths('handoff.sandboxRead'),
    writable: paths('handoff.sandboxWrite'),
  };
}
