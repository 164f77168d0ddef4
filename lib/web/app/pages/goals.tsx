import type { VNode } from 'preact';
import { GoalCard } from '../parts/goal.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { useData } from '../state/use-data.js';

export function GoalsPage(): VNode {
  return (
    <Loaded loading={useData('goals', {})} what="the goals" isPage>
      {(goals) => (
        <Page title="Goals">
          {goals.length === 0 && (
            <p class="panel empty">
              There is no goal yet. <code>git handoff plan GOAL</code> has an agent draft one, with its tasks. The page
              of any task leads to the graph of what it is linked to.
            </p>
          )}
          <ul class="cards">
            {goals.map((goal) => (
              <li key={goal.name} class="panel">
                <GoalCard goal={goal} />
              </li>
            ))}
          </ul>
        </Page>
      )}
    </Loaded>
  );
}
