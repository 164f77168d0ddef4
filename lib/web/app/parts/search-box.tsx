import type { VNode } from 'preact';
import { go, href, type Route } from '../state/route.js';

/** Typing leads to the list of tasks, and keeps the filters that the list already has. */
export function SearchBox({ route: { page, query } }: { route: Route }): VNode {
  const isOnList = page === 'tasks';
  const search = (text: string): void =>
    go(href('tasks', '', { ...(isOnList && query), search: text, page: undefined }), { replace: isOnList });
  return (
    <search class="search">
      <input
        id="search"
        type="search"
        aria-label="Search the tasks"
        placeholder="Search"
        autocomplete="off"
        value={(isOnList && query.search) || ''}
        onInput={({ currentTarget }) => search(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
          event.preventDefault();
          if (isOnList) document.querySelector<HTMLElement>('main [data-stop]')?.focus();
        }}
      />
      <kbd>/</kbd>
    </search>
  );
}
