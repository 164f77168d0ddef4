// One changed file: its heading, and its lines or the reason why they are folded.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ChangedFile, Range } from '../../shapes.js';
import { Loaded } from '../parts/loaded.js';
import { useData } from '../state/use-data.js';
import type { Commenting } from './comments.js';
import { Lines } from './lines.js';
import { FileFacts, FileName } from './name.js';

interface Props {
  id: string;
  range: Range;
  index: number;
  file: ChangedFile;
  commenting?: Commenting;
  isBetweenRounds?: boolean;
  startsClosed?: boolean;
}

export function FileChange(props: Props): VNode {
  const { id, file, commenting, startsClosed } = props;
  const hasComments = commenting?.drafts.some((draft) => draft.file === file.path) ?? false;
  const [isOpen, setOpen] = useState(!(file.folded || startsClosed) || hasComments);
  return (
    <section class="file" id={id}>
      <h3>
        <button type="button" data-stop aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <FileName file={file} />
          <FileFacts file={file} />
        </button>
      </h3>
      {isOpen && <Content {...props} />}
      {!isOpen && file.folded && (
        <p class="instead">
          {file.folded}{' '}
          <button type="button" class="link" onClick={() => setOpen(true)}>
            Show it
          </button>
        </p>
      )}
    </section>
  );
}

function Content(props: Props): VNode {
  const { file, commenting, isBetweenRounds } = props;
  if (file.isBinary) return <Binary {...props} />;
  if (file.patch === null) return <FoldedLines {...props} />;
  if (file.patch === '') return <p class="instead">No line has changed.</p>;
  return <Lines file={file.path} patch={file.patch} commenting={commenting} isBetweenRounds={isBetweenRounds} />;
}

function Binary(props: Props): VNode {
  const { images } = props.file;
  const [isText, setText] = useState(false);
  if (isText) return <FoldedLines {...props} />;
  return (
    <>
      {images && (
        <div class="images">
          {images.before && <Picture blob={images.before} caption="Before" />}
          {images.after && <Picture blob={images.after} caption="After" />}
        </div>
      )}
      <p class={images ? 'instead' : 'instead binary'}>
        Binary file.{' '}
        <button type="button" class="link" onClick={() => setText(true)}>
          Show it as text
        </button>
      </p>
    </>
  );
}

function FoldedLines({ range, index, file, commenting, isBetweenRounds }: Props): VNode {
  const loading = useData('patch', { ...range, index: String(index) }, 'never');
  return (
    <Loaded loading={loading} what="these lines">
      {({ patch }) => (
        <Lines file={file.path} patch={patch} commenting={commenting} isBetweenRounds={isBetweenRounds} />
      )}
    </Loaded>
  );
}

function Picture({ blob, caption }: { blob: string; caption: string }): VNode {
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <Loaded loading={useData('image', { blob }, 'never')} what="the picture">
        {({ url }) =>
          url ? (
            <img src={url} alt={`The file ${caption.toLowerCase()} the change`} />
          ) : (
            <p class="instead binary">It is too large to show, or is no picture.</p>
          )
        }
      </Loaded>
    </figure>
  );
}
