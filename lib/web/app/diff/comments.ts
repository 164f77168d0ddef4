// Comments on lines that a reviewer has written and not yet sent.
import type { LineComment } from '../../../generated/types.js';
import type { SaveDraft } from '../state/use-draft.js';

export interface Spot {
  file: string;
  line: number;
  /** A line that the change removes has its number in the old file. */
  side?: 'old';
}

export interface DraftComment extends Spot {
  text: string;
  submission: string;
}

export interface Commenting {
  /** Those on the submission that is shown. */
  drafts: DraftComment[];
  write(spot: Spot, text: string): void;
  remove(spot: Spot): void;
}

export function isAt(one: Spot, other: Spot): boolean {
  return one.file === other.file && one.line === other.line && one.side === other.side;
}

export function lineText({ line, side }: Spot): string {
  return `${side === 'old' ? 'removed ' : ''}line ${line}`;
}

export function commentingOn(submission: string, all: DraftComment[], save: SaveDraft<DraftComment[]>): Commenting {
  const others = (drafts: DraftComment[], spot: Spot): DraftComment[] =>
    drafts.filter((draft) => draft.submission !== submission || !isAt(draft, spot));
  return {
    drafts: all.filter((draft) => draft.submission === submission),
    write: (spot, text) => save((drafts) => [...others(drafts, spot), { ...spot, text, submission }]),
    remove: (spot) => save((drafts) => others(drafts, spot)),
  };
}

/** A comment that was written on an earlier round goes to its whole file, since the lines may have moved. */
export function toSend(drafts: DraftComment[], shown: string): LineComment[] {
  return drafts
    .filter(({ text }) => text.trim())
    .map(({ file, line, side, text, submission }) =>
      submission === shown
        ? { file, line, side, text }
        : { file, line: null, text: `On ${lineText({ file, line, side })} of an earlier round: ${text}` },
    );
}

/** The drafts that still have something to say once `sent` has gone with a verdict on the submission `shown`. */
export function unsent(drafts: DraftComment[], shown: string, sent: LineComment[]): DraftComment[] {
  const gone = new Set(sent.map((comment) => JSON.stringify(comment)));
  return drafts.filter((draft) => toSend([draft], shown).some((comment) => !gone.has(JSON.stringify(comment))));
}
