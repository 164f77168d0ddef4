// Cuts from a CI job's log what a worker needs to mend the failure.
import { stripVTControlCharacters } from 'node:util';

const LONGEST_LINE = 400;
const LINES_BEFORE = 3;
const LINES_AFTER = 12;

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?/;
/** The runner's words for a step that failed. */
const STEP_FAILED = /^##\[error\]Process completed with exit code|^ERROR: Job failed|❌ +Failure - /;
const STEP_START = /^##\[group\]Run |^section_start:\d+:step_script|⭐ Run /;
/** What a runner does after the job's own commands. */
const CLEAN_UP = /^Post job cleanup|^section_start:\d+:(?:after_script|upload_artifacts|archive_cache|cleanup_)/;
const FOLD_MARK = /^##\[endgroup\]$|^##\[group\]|section_(?:start|end):\d+:[\w.-]+(?:\[[^\]]*\])?\r?/g;
const FAILURE =
  /\b(?:FAIL(?:ED|URE)?|ERROR|\w*Error|\w*Exception|Traceback|panic(?:ked)?|not ok|failing)\b|\b(?:error|fatal)\b[:[ ]|[✗✖×●]/;

/** The step that failed, as plain text. If that is too long: its end, and the first lines that speak of a failure. */
export function failingPart(log: string, maxBytes = 6000): string {
  const lines = failedStep(log.split(/\r*\n/).map((line) => stripVTControlCharacters(line).replace(TIMESTAMP, '')))
    .map(asShown)
    .filter((line) => line !== '');
  const kept = new Set<number>();
  let room = maxBytes;
  const keep = (indexes: number[], reserve: number): void => {
    for (const index of indexes) {
      const line = lines[index];
      if (line === undefined || kept.has(index)) continue;
      // A line that starts a new stretch also pays for the note on the gap beside it.
      const size =
        Buffer.byteLength(line) + 1 + (kept.has(index - 1) || kept.has(index + 1) ? 0 : gapNote(1e7).length + 1);
      if (room - size < reserve) return;
      room -= size;
      kept.add(index);
    }
  };
  const fromTheEnd = [...lines.keys()].reverse();
  keep(fromTheEnd, maxBytes / 2);
  keep([0, ...lines.flatMap((line, index) => (FAILURE.test(line) ? around(index) : []))], 0);
  keep(fromTheEnd, 0);
  return [...kept]
    .sort((one, other) => one - other)
    .flatMap((index, place, all) => {
      const skipped = index - (all[place - 1] ?? -1) - 1;
      return skipped > 0 ? [gapNote(skipped), lines[index]] : [lines[index]];
    })
    .join('\n');
}

function failedStep(lines: string[]): string[] {
  const failed = lines.findIndex((line) => STEP_FAILED.test(line));
  const untilFailure = failed < 0 ? lines : lines.slice(0, failed + 1);
  const cleanUp = untilFailure.findIndex((line) => CLEAN_UP.test(withoutSectionEnd(line)));
  const own = cleanUp < 0 ? untilFailure : untilFailure.slice(0, cleanUp);
  const start = own.findLastIndex((line) => STEP_START.test(withoutSectionEnd(line)));
  const verdict = cleanUp >= 0 && failed >= 0 ? untilFailure.slice(-1) : [];
  return [...own.slice(Math.max(start, 0)), ...verdict];
}

/** GitLab ends one section and starts the next on one line. */
function withoutSectionEnd(line: string): string {
  return line.replace(/^section_end:\d+:[\w.-]+\r?/, '');
}

/** As a terminal would show it: of a progress bar that redraws itself, only the last state. */
function asShown(line: string): string {
  const last = line.replace(FOLD_MARK, '').split('\r').findLast(Boolean) ?? '';
  const shown = last.length > LONGEST_LINE ? `${last.slice(0, LONGEST_LINE).toWellFormed()}...` : last;
  return shown.replace(/[^\P{Cc}\t]/gu, '').trimEnd();
}

function around(index: number): number[] {
  return Array.from({ length: LINES_BEFORE + 1 + LINES_AFTER }, (_, offset) => index - LINES_BEFORE + offset);
}

function gapNote(count: number): string {
  return `[${count} ${count === 1 ? 'line' : 'lines'} left out]`;
}
