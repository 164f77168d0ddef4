// git fans a large set of notes out into folders, so only `git notes` reads and writes them.
import type { Git } from './git.js';

/** The blob of each note, by the commit that it is on. */
export async function listNotes(git: Git, ref: string): Promise<Map<string, string>> {
  const lines = await git.lines(['notes', `--ref=${ref}`, 'list']);
  return new Map(lines.map((line) => [line.slice(41), line.slice(0, 40)]));
}

export async function writeNote(git: Git, ref: string, commit: string, text: string): Promise<void> {
  await git.bytes(['notes', `--ref=${ref}`, 'add', '--force', '--file=-', commit], {
    input: text,
    // A fixed author, so that no note needs the user's identity or gives away the name of a host.
    env: {
      GIT_AUTHOR_NAME: 'git-handoff',
      GIT_AUTHOR_EMAIL: git.email,
      GIT_COMMITTER_NAME: 'git-handoff',
      GIT_COMMITTER_EMAIL: git.email,
      TZ: 'UTC',
    },
    finishRegardless: true,
  });
}
