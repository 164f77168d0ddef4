// How a changed file is named and counted, in the list of files and above its lines.
import type { VNode } from 'preact';
import type { ChangedFile } from '../../shapes.js';
import { Badge } from '../parts/badge.js';

/** The path wraps, so that no part of it is ever cut. */
export function FileName({ file: { path, oldPath } }: { file: ChangedFile }): VNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span class="path">
      {oldPath && (
        <span class="muted">
          <bdi>{oldPath}</bdi> →{' '}
        </span>
      )}
      <bdi class="muted" dir="ltr">
        {path.slice(0, cut)}
      </bdi>
      <bdi dir="ltr">{path.slice(cut)}</bdi>
    </span>
  );
}

export function FileFacts({ file }: { file: ChangedFile }): VNode {
  const { kind, status, mode, isBinary } = file;
  return (
    <span class="file-facts">
      {kind !== 'source' && kind !== 'docs' && <Badge tone={kind === 'test' ? 'queued' : 'plain'}>{kind}</Badge>}
      {status !== 'changed' && <Badge tone={status === 'deleted' ? 'bad' : 'plain'}>{status}</Badge>}
      {mode && <Badge tone="attention">{mode}</Badge>}
      {isBinary ? <Badge tone="attention">binary</Badge> : <Totals files={[file]} />}
    </span>
  );
}

export function Totals({ files }: { files: ChangedFile[] }): VNode {
  const sum = (side: 'added' | 'removed'): string =>
    files.reduce((total, file) => total + file[side], 0).toLocaleString('en');
  return (
    <span class="totals">
      <span class="plus">+{sum('added')}</span> <span class="minus">−{sum('removed')}</span>
    </span>
  );
}
