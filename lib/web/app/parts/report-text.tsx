import type { VNode } from 'preact';
import { href } from '../state/route.js';
import { useData } from '../state/use-data.js';
import { Loaded } from './loaded.js';
import { Output } from './text.js';

/** A report's text in place, with a link to its own page. */
export function ReportText({ sha256, task, label }: { sha256: string; task: string; label: string }): VNode {
  return (
    <Loaded loading={useData('report', { sha256 }, 'never')} what="the output">
      {({ text }) => (
        <>
          <Output label={label}>{text || 'It printed nothing.'}</Output>
          <a class="aside-link" href={href('report', sha256, { task })}>
            Open the output
          </a>
        </>
      )}
    </Loaded>
  );
}
