// The lines of one file's change, with the comments on them.
import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../../views/text.js';
import { CommentBox } from './comment-box.js';
import { type Commenting, isAt, lineText, type Spot } from './comments.js';
import { type Line, linesOf } from './patch.js';
import { useTurn } from './use-turn.js';

const BLOCK_LINES = 150;
const LINE_HEIGHT = 20;
/** Laying out a longer line, as of a minified file, would stop the page. */
const LONGEST_LINE = 10_000;

interface Props {
  file: string;
  patch: string;
  commenting?: Commenting;
  /** The old side is an earlier round, whose lines no comment can name. */
  isBetweenRounds?: boolean;
}

export function Lines({ patch, ...rest }: Props): VNode {
  const blocks = useMemo(() => {
    const lines = linesOf(patch);
    const count = Math.ceil(lines.length / BLOCK_LINES);
    return Array.from({ length: count }, (_, index) => lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES));
  }, [patch]);
  return (
    <div class={blocks.length > 2 ? 'lines long' : 'lines'}>
      {blocks.map((lines, index) => (
        <Block key={index} lines={lines} isFirst={index === 0} {...rest} />
      ))}
    </div>
  );
}

interface BlockProps extends Omit<Props, 'patch'> {
  lines: Line[];
  isFirst: boolean;
}

function Block({ lines, isFirst, file, commenting, isBetweenRounds }: BlockProps): VNode {
  const hasTurn = useTurn(lines.length);
  const [opened, setOpened] = useState<Line>();
  const canComment = commenting !== undefined;
  // The rows are made once, so that typing a comment renders none of them again.
  const rows = useMemo(() => {
    if (!hasTurn) return [];
    const spots = lines.map((line) => (canComment ? spotOf(file, line, isBetweenRounds) : undefined));
    const entry = isFirst ? spots.findIndex(Boolean) : -1;
    return lines.map((line, index) => ({
      line,
      spot: spots[index],
      row: <Row key={index} line={line} spot={spots[index]} isEntry={index === entry} onComment={setOpened} />,
    }));
  }, [hasTurn, lines, isFirst, file, canComment, isBetweenRounds]);
  const height = `${lines.length * LINE_HEIGHT}px`;
  if (!hasTurn) return <div style={{ height }} />;
  const drafts = commenting?.drafts.filter((draft) => draft.file === file) ?? [];
  const children = rows.flatMap(({ line, spot, row }, index) => {
    const draft = spot && drafts.find((each) => isAt(each, spot));
    if (!commenting || !spot || !(draft || opened === line)) return row;
    const remove = (): void => {
      setOpened(undefined);
      commenting.remove(spot);
    };
    return [
      row,
      <CommentBox
        key={`comment ${index}`}
        spot={spot}
        text={draft?.text ?? ''}
        takesFocus={opened === line}
        onInput={(text) => commenting.write(spot, text)}
        onRemove={remove}
      />,
    ];
  });
  return (
    <div class="block" style={{ containIntrinsicHeight: `auto ${height}` }}>
      {children}
    </div>
  );
}

function spotOf(file: string, { before, after }: Line, isBetweenRounds = false): Spot | undefined {
  if (after !== undefined) return { file, line: after };
  return before === undefined || isBetweenRounds ? undefined : { file, line: before, side: 'old' };
}

interface RowProps {
  line: Line;
  spot: Spot | undefined;
  /** Tab stops at one line of each file, and the arrows go on from there. */
  isEntry: boolean;
  onComment(line: Line): void;
}

function Row({ line, spot, isEntry, onComment }: RowProps): VNode {
  const { kind, before, after } = line;
  const Text = kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span';
  return (
    <div class={`line ${kind}`}>
      {spot ? (
        <button
          type="button"
          class="at"
          data-before={before}
          data-after={after}
          tabIndex={isEntry ? 0 : -1}
          aria-label={`Comment on ${lineText(spot)}`}
          onClick={() => onComment(line)}
          onKeyDown={moveByArrow}
        />
      ) : (
        <span class="at" data-before={before} data-after={after} />
      )}
      <Text class="code">{textOf(line)}</Text>
    </div>
  );
}

function textOf({ text, differs }: Line): ComponentChildren {
  if (text.length > LONGEST_LINE) return <LongLine text={text} />;
  if (!differs) return text;
  const { start, end } = differs;
  return [text.slice(0, start), <mark key="differs">{text.slice(start, end)}</mark>, text.slice(end)];
}

/** Each click shows ten times as much, so that all of a line can be read. */
function LongLine({ text }: { text: string }): VNode {
  const [length, setLength] = useState(LONGEST_LINE);
  return (
    <>
      {text.slice(0, length)}
      {text.length > length && (
        <button type="button" class="link" onClick={() => setLength(10 * length)}>
          … and {plural(text.length - length, 'more character')}
        </button>
      )}
    </>
  );
}

function moveByArrow(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const button = event.currentTarget as HTMLElement;
  if (!step) return;
  const all = [...(button.closest('.lines')?.querySelectorAll<HTMLElement>('button.at') ?? [])];
  event.preventDefault();
  all[all.indexOf(button) + step]?.focus();
}
