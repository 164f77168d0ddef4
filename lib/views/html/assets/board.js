// Filters and keys for the HTML board. It only hides what is already in the page, and never writes markup.
const form = document.querySelector('form');
const search = form.elements.text;
const board = document.getElementById('board');
const lanes = [...board.querySelectorAll('.lane')];
const texts = new Map();
const scrolls = new Map();
let lastCard = null;
let shownView = null;

/** What the task's own section says, notes and handoffs included, less the headings and labels that every task has. */
function textOf(item) {
  if (!texts.has(item)) {
    const sheet = document.getElementById(item.querySelector('a')?.hash.slice(1));
    const parts = sheet ? [...sheet.querySelectorAll('h1, li, td, blockquote')] : [item];
    const nodes = parts.flatMap((part) => [...part.childNodes]);
    const text = nodes.map((node) => (node.nodeName === 'STRONG' ? '' : node.textContent)).join(' ');
    texts.set(item, text.toLowerCase());
  }
  return texts.get(item);
}

function filter() {
  const { text, lane: wanted, agent, label } = Object.fromEntries(new FormData(form));
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (list, value) => value === '' || list.split('\n').includes(value);
  let shown = 0;
  for (const lane of lanes) {
    let count = 0;
    for (const item of lane.querySelectorAll('li')) {
      item.hidden = !(
        (words.length > 0 || lane.dataset.lane !== 'named') &&
        has(lane.dataset.lane, wanted) &&
        has(item.dataset.agents, agent) &&
        has(item.dataset.labels, label) &&
        words.every((word) => textOf(item).includes(word))
      );
      if (!item.hidden) count++;
    }
    lane.querySelector('.count').textContent = count;
    lane.hidden = count === 0;
    shown += count;
  }
  const filtering = words.length > 0 || wanted || agent || label;
  form.querySelector('output').value = filtering ? `${shown} ${shown === 1 ? 'task matches' : 'tasks match'}` : '';
}

function currentView() {
  return document.querySelector('article:target') ?? board;
}

/** Puts the focus where a keyboard user left off, or else at the start of the view. */
function arrive() {
  const view = currentView();
  for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = link.hash === `#${view.id}` ? 'page' : null;
  (view === board && lastCard ? lastCard : view).focus({ preventScroll: true });
  shownView = view;
  for (const [part, top] of scrolls.get(view) ?? [[document.scrollingElement, 0]]) part.scrollTop = top;
}

/** A hidden view forgets how far it and its lanes were scrolled. */
function noteScroll({ target }) {
  if (currentView() !== shownView) return;
  const part = target === document ? document.scrollingElement : target;
  scrolls.set(
    shownView,
    new Map([[document.scrollingElement, 0], ...(scrolls.get(shownView) ?? []), [part, part.scrollTop]]),
  );
}

function step(by) {
  const cards = [...board.querySelectorAll('li:not([hidden]) a.card')];
  cards[Math.max(0, cards.indexOf(document.activeElement) + by)]?.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || form.contains(event.target)) return;
  const keys =
    currentView() === board
      ? { '/': () => search.focus(), j: () => step(1), k: () => step(-1) }
      : { Escape: () => location.assign('#board') };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
}

form.hidden = false;
form.addEventListener('input', () => {
  sessionStorage.setItem(location.pathname, new URLSearchParams(new FormData(form)));
  filter();
});
history.scrollRestoration = 'manual';
addEventListener('scroll', noteScroll, true);
form.addEventListener('submit', (event) => {
  event.preventDefault();
  step(1);
});
board.addEventListener('click', (event) => {
  lastCard = event.target.closest('.card') ?? lastCard;
});
addEventListener('keydown', onKey);
addEventListener('hashchange', arrive);
addEventListener('load', () => {
  for (const [name, value] of new URLSearchParams(sessionStorage.getItem(location.pathname) ?? ''))
    form.elements[name].value = value;
  filter();
  arrive();
});
