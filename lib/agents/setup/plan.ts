// The changes of one run, worked out in memory so that every file is read and judged before any is written. A file is
// planned once, however many parts, agents or links lead to it.
import { isSystemError } from '../../errors.js';
import { readFileIfPresent } from '../../files.js';
import { decodeText } from '../../workspace/input.js';
import { type Part, realPathOf, unparsable } from './part.js';

export interface Edit {
  realPath: string;
  /** The parts that were added to the file or removed from it. */
  parts: [Part, ...Part[]];
  /** Undefined is a file that is not there. */
  before: string | undefined;
  after: string | undefined;
}

const BOM = '\ufeff';

export class Plan {
  private readonly files = new Map<string, Edit>();

  get edits(): Edit[] {
    return [...this.files.values()];
  }

  add(parts: Part[]): this {
    for (const part of parts) this.change(part, part.add);
    return this;
  }

  remove(parts: Part[]): this {
    for (const part of parts) this.change(part, part.remove);
    return this;
  }

  private change(part: Part, change: Part['remove']): void {
    const realPath = realPathOf(part.path);
    let edit = this.files.get(realPath);
    if (edit) edit.parts.push(part);
    else {
      const before = readSettings(part.path);
      edit = { realPath, parts: [part], before, after: before };
      this.files.set(realPath, edit);
    }
    edit.after = changed(edit.after, change);
  }
}

export function isChange({ before, after }: Edit): boolean {
  return before !== after;
}

/** The text without any of these parts. */
export function withoutParts(text: string | undefined, parts: Part[]): string | undefined {
  return parts.reduce((rest, part) => changed(rest, part.remove), text);
}

/** Such as 'the hooks and the MCP server'. */
export function whatIsIn({ parts }: Edit): string {
  return [...new Set(parts.map(({ what }) => what))].join(' and ');
}

/** A part sees the text without its byte order mark, which is then put back. */
function changed(text: string | undefined, change: Part['remove']): string | undefined {
  const mark = text?.startsWith(BOM) ? BOM : '';
  const result = change(text?.slice(mark.length));
  return result === undefined ? undefined : mark + result;
}

function readSettings(path: string): string | undefined {
  try {
    const bytes = readFileIfPresent(path);
    // Decoding only refuses what is not UTF-8. Its result is not used, because the line endings must stay as they are.
    if (bytes) decodeText(bytes, `'${path}'`);
    return bytes?.toString();
  } catch (error) {
    throw isSystemError(error) ? unparsable(path, error.message) : error;
  }
}
