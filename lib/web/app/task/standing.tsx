// Why a task stands where it does, at the head of its page.
import type { VNode } from 'preact';
import type { NeedKind } from '../../../generated/types.js';
import type { TaskDetail } from '../../shapes.js';
import { isLive } from '../state/boot.js';

const HEADINGS: Partial<Record<NeedKind, string>> = {
  question: 'It asks you',
  stuck: 'It is stuck',
  review: 'It awaits review',
  proposed: 'It is proposed',
};

/** The needs that this board can settle. For the others, the page gives the command. */
const SETTLED_HERE: NeedKind[] = ['question', 'stuck', 'review', 'proposed', 'stopped', 'blocked'];

export function Standing({ detail: { row, task, need, reason } }: { detail: TaskDetail }): VNode | null {
  const text = need?.detail ?? reason;
  if (!text) return null;
  const commands = need && !(isLive && SETTLED_HERE.includes(need.why)) ? need.commands : [];
  const isPlan = need?.why === 'proposed' && task.goal !== null;
  return (
    <section class={`callout ${row.tone}`}>
      <h2 class="sentence">{(need && HEADINGS[need.why]) ?? row.status}</h2>
      <p class="words">{text}</p>
      {commands.map((command) => (
        <p key={command}>
          <code>{command}</code>
        </p>
      ))}
      {isPlan && (
        <p>
          To answer its planner or ask for another plan, run <code>git handoff plan {row.name} --revise TEXT</code>.
        </p>
      )}
    </section>
  );
}
