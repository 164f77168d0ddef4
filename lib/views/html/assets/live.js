// Keeps the live board up to date. All markup comes from the server, which has escaped every text in it.
const byId = (id) => document.getElementById(id);
const [home, sheet, link, search] = [
  byId('home'),
  byId('sheet'),
  byId('link'),
  document.querySelector('[type=search]'),
];
const acting = link.textContent;
/** The markup that each part was made from, and the number of its latest request. */
const sources = new WeakMap();
const requests = new WeakMap();
let homeScroll = 0;

/** Resolves to undefined if a later request for the same part has begun, or if nothing has changed. */
async function fetchFor(part, path) {
  const number = (requests.get(part) ?? 0) + 1;
  requests.set(part, number);
  const html = await fetch(path).then(
    (response) => response.text(),
    () => undefined,
  );
  if (html === undefined || requests.get(part) !== number || sources.get(part) === html) return undefined;
  sources.set(part, html);
  return html;
}

async function load(part, path) {
  const html = await fetchFor(part, path);
  if (html !== undefined) part.innerHTML = html;
}

async function adopt(part, draft = '') {
  sources.set(part, part.outerHTML);
  const pending = part.querySelector('[data-load]');
  if (pending) await load(pending, pending.dataset.load);
  if (draft && part.querySelector('textarea')) part.querySelector('textarea').value = draft;
}

function replace(old, part) {
  const draft = old.querySelector('textarea')?.value;
  old.replaceWith(part);
  adopt(part, draft);
}

/** A decision is never swapped under someone's eyes or hands. It stays, with a notice, until they let it go. */
function offer(old, part) {
  old.querySelector('.notice')?.remove();
  const text = part ? 'This has changed since it was shown. ' : 'This no longer waits for you. ';
  const notice = Object.assign(document.createElement('p'), { className: 'notice', textContent: text });
  const button = Object.assign(document.createElement('button'), {
    textContent: part ? 'Show it as it is now' : 'Dismiss',
  });
  button.addEventListener('click', () => (part ? replace(old, part) : old.remove()));
  notice.append(button);
  old.append(notice);
}

async function refreshOverview() {
  const overview = byId('overview');
  const html = await fetchFor(overview, 'overview');
  const fresh = html && document.createRange().createContextualFragment(html).querySelector('#overview');
  if (!fresh) return;
  const parts = [...fresh.children];
  for (const old of [...overview.children].filter(({ id }) => !parts.some((part) => part.id === id))) {
    if (old.querySelector('textarea')?.value) offer(old);
    else old.remove();
  }
  for (const part of parts) {
    const old = byId(part.id);
    // A new decision goes last, so that it does not push a button from under the pointer.
    if (!old) adopt(overview.insertBefore(part, byId('running')));
    else if (!part.dataset.version && sources.get(old) !== part.outerHTML) replace(old, part);
    else if (old.dataset.version !== part.dataset.version) offer(old, part);
  }
  showCount(fresh);
}

function showCount({ dataset: { needed } }) {
  document.title = `${needed > 0 ? `(${needed}) ` : ''}Task board`;
}

function sheetPath() {
  return /^#(task|report)-([0-9a-f]{64})$/.exec(location.hash)?.slice(1).join('/');
}

function find() {
  return load(byId('found'), `search?${new URLSearchParams({ text: search.value })}`);
}

/** One refresh at a time, however fast the events come. */
let [isRefreshing, isStale] = [false, false];
async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  for (isRefreshing = true; isStale; ) {
    isStale = false;
    await refreshOverview();
    await Promise.all([
      load(byId('drawing'), 'graph'),
      sheetPath() && load(sheet, sheetPath()),
      search.value && find(),
    ]);
  }
  isRefreshing = false;
}

async function arrive() {
  const path = sheetPath();
  const wasHome = !home.hidden;
  if (path) await load(sheet, path);
  if (path && wasHome) homeScroll = scrollY;
  [sheet.hidden, home.hidden] = [!path, Boolean(path)];
  if (path) sheet.focus({ preventScroll: true });
  const section = !path && byId(location.hash.slice(1));
  if (section && (wasHome || homeScroll === 0)) section.scrollIntoView();
  else scrollTo(0, path || wasHome ? 0 : homeScroll);
}

async function reply(form, submitter) {
  const body = JSON.stringify(Object.fromEntries(new FormData(form, submitter)));
  const buttons = [...form.querySelectorAll('button')];
  for (const button of buttons) button.disabled = true;
  const { error } = await fetch('reply', { method: 'POST', headers: { 'Content-Type': 'application/json' }, body })
    .then((response) => response.json())
    .catch(() => ({ error: { message: 'the board did not answer, so look whether this took effect' } }));
  for (const button of buttons) button.disabled = false;
  form.querySelector('output').value = error?.message ?? '';
  if (error) return;
  form.closest('.decision').remove();
  sources.delete(byId('overview'));
  refresh();
}

addEventListener('submit', (event) => {
  event.preventDefault();
  if (event.target.matches('.reply')) reply(event.target, event.submitter);
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || home.hidden || event.target.closest('form')) return;
  event.preventDefault();
  search.focus();
});
addEventListener('hashchange', arrive);
search.addEventListener('input', () => {
  sessionStorage.setItem('search', search.value);
  find();
});

history.scrollRestoration = 'manual';
search.value = sessionStorage.getItem('search') ?? '';
for (const part of byId('overview').children) adopt(part);
showCount(byId('overview'));
arrive();
const events = new EventSource('events');
events.addEventListener('message', () => {
  Object.assign(link, { className: '', textContent: acting });
  refresh();
});
events.addEventListener('error', () => Object.assign(link, { className: 'bad', textContent: 'Not connected' }));
