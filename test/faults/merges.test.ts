// Random branches, landed as a batch, against stock git merging them one after another.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitFiles, project } from '../support/landing.js';

const NAMES = ['a', 'b', 'dir/c'];
const LINES = 12;
const edit = fc.record({
  file: fc.constantFrom(...NAMES),
  kind: fc.constantFrom('line', 'line', 'line', 'line', 'delete', 'rename', 'add'),
  line: fc.nat(LINES - 1),
});
const branch = fc.record({ base: fc.nat(2), commits: fc.array(edit, { minLength: 1, maxLength: 2 }) });
const histories = fc.record({ main: fc.tuple(edit, edit), branches: fc.array(branch, { minLength: 2, maxLength: 4 }) });

function apply(place, { file, kind, line }, author) {
  const text = place.git('ls-files', file) && place.read(file);
  if (!text || kind === 'add') return commitFiles(place, { [`new-${line % 2}`]: `${author}\n` }, author);
  const changed = text.split('\n').with(line, author).join('\n');
  const files = {
    line: { [file]: changed },
    delete: { [file]: null },
    rename: { [file]: null, [`${file}-moved`]: text },
  };
  return commitFiles(place, files[kind], author);
}

test.each(
  fc.sample(histories, { seed: 1, numRuns: Number(process.env.MERGE_RUNS ?? 12) }).map((each, index) => [index, each]),
)('history %i lands the tree that git merges, and returns what git cannot', async (index, { main, branches }) => {
  const text = (name) => Array.from({ length: LINES }, (_, line) => `line ${line} of ${name}\n`).join('');
  const p = await project(['require = true'], { files: Object.fromEntries(NAMES.map((name) => [name, text(name)])) });
  const bases = [p.tip(), ...main.map((each, number) => apply(p.repo, each, `main ${number}`))];
  for (const [number, { base, commits }] of branches.entries()) {
    await p.start(`task${number}`, null, { from: bases[base] });
    for (const [step, each] of commits.entries()) apply(p.desk, each, `task ${number}.${step}`);
    await p.submit(`task${number}`);
  }
  const before = p.tip();
  const { landed, returned } = await p.land({ method: index % 2 ? 'rebase' : 'squash' });
  expect(landed.length + returned.length).toBe(branches.length);
  p.desk.git('switch', '-q', '--detach', before);
  for (const { task, commit } of landed) {
    p.desk.git('merge', '-q', '--no-edit', task);
    expect(p.desk.git('rev-parse', `${commit}^{tree}`)).toBe(p.desk.git('rev-parse', 'HEAD^{tree}'));
  }
  expect(p.desk.git('rev-parse', 'main^{tree}')).toBe(p.desk.git('rev-parse', 'HEAD^{tree}'));
  for (const { task } of returned) {
    const conflicts = [before, ...landed.map(({ commit }) => commit)].map((tip) =>
      p.desk.exec('git', ['merge-tree', '--write-tree', tip, task]),
    );
    expect((await Promise.all(conflicts)).map(({ status }) => status)).toContain(1);
  }
});
