// Filters and keys for the HTML board. It only hides what is already in the page, and never writes markup.
const form = document.querySelector('form');
const search = form.elements.text;
const board = document.getElementById('board');
const lanes = [...board.querySelectorAll('.lane')];
const texts = new Map();
let lastCard = null;

/** What the task's own section says, notes and handoffs included, less the headings and labels that every task has. */
function textOf(item) {
  if (!texts.has(item)) {
    const sheet = document.getElementById(item.querySelector('a').hash.slice(1));
    const nodes = [...sheet.querySelectorAll('h1, li, td, blockquote')].flatMap((part) => [...part.childNodes]);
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
  scrollTo(0, 0);
  if (view === board && lastCard) lastCard.focus();
  else view.focus({ preventScroll: true });
}

function step(by) {
  const cards = [...board.querySelectorAll('li:not([hidden]) .card')];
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
form.addEventListener('input', filter);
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
  // A browser may bring back the filters after a reload.
  filter();
  arrive();
});
