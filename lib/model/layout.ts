// Where everything is kept. Every name is made of hex ids, never of users' text.
import { type Entry, taskOf } from './state.js';

export const LEDGER_REF = 'refs/handoff/ledger';
export const REPORTS_REF = 'refs/handoff/reports';
export const WORK_REFS = 'refs/handoff/work/';
export const NOTES_REF = 'refs/notes/handoff';
/** What `git fetch` brings, by remote. Unverified until read. */
export const FETCHED_REFS = 'refs/handoff-remotes/';
export const LOCAL_REFS = 'refs/handoff-local/';
/** The latest tip of the home remote that was verified here. */
export const VERIFIED_REF = `${LOCAL_REFS}verified`;
/** A checkpoint that this clone made, until the home remote has it. */
export const CHECKPOINT_REF = `${LOCAL_REFS}checkpoint`;
/** Ledgers that hold operations which no sync could append. */
export const KEPT_REFS = `${LOCAL_REFS}kept/`;

/** The folders of the ledger's tree that hold envelopes. */
export const ENVELOPE_FOLDERS = ['store', 'tasks'];

/** Two levels of 256 folders keep every tree small at any number of tasks. */
export function taskFolder(uid: string): string {
  return `tasks/${uid.slice(0, 2)}/${uid.slice(2, 4)}/${uid}`;
}

export function envelopePath(subject: string | null, id: string, setAside: boolean): string {
  return `${subject ? taskFolder(subject) : 'store'}/${id}${setAside ? '.aside' : ''}.json`;
}

export function entryPath(entry: Entry): string {
  return envelopePath(taskOf(entry), entry.id, entry.setAside !== undefined);
}

/** The id that an envelope's path gives it. Every other file in the tree is a view, which nothing reads. */
export function envelopeIdAt(path: string): string | undefined {
  return /\/([0-9a-f]{64})(\.aside)?\.json$/.exec(path)?.[1];
}
