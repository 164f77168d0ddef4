// A whole change: the list of every file, and then each file's lines.
import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { plural } from '../../../views/text.js';
import type { Change } from '../../shapes.js';
import type { Commenting } from './comments.js';
import { FileChange } from './file.js';
import { FileFacts, FileName, Totals } from './name.js';

const MANY_FILES = 10;

interface Props {
  heading: string;
  change: Change;
  commenting?: Commenting;
  isBetweenRounds?: boolean;
}

export function ChangeView({ heading, change: { range, files }, ...rest }: Props): VNode {
  const id = useId();
  const jumpTo = (index: number): void => {
    const section = document.getElementById(`${id}-${index}`);
    section?.scrollIntoView();
    section?.querySelector('button')?.focus({ preventScroll: true });
  };
  return (
    <div class={files.length > MANY_FILES ? 'change long' : 'change'}>
      <section class="panel">
        <header>
          <h2>{heading}</h2>
          <span class="muted">{plural(files.length, 'file')}</span>
          <Totals files={files} />
        </header>
        {files.length === 0 && <p class="empty">It changes no file.</p>}
        <ul class="files">
          {files.map((file, index) => (
            <li key={index}>
              <button type="button" onClick={() => jumpTo(index)}>
                <FileName file={file} />
                <FileFacts file={file} />
              </button>
            </li>
          ))}
        </ul>
      </section>
      {files.map((file, index) => (
        <FileChange key={index} id={`${id}-${index}`} range={range} index={index} file={file} {...rest} />
      ))}
    </div>
  );
}
