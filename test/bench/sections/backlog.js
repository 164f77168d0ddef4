// The same tasks in Backlog.md, which keeps each in a Markdown file.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { handoff, report, run, timeInTurns } from '../measure.js';
import { sampleTask } from '../sample-task.js';
import { copyOfStore, FOLDER, newRepository } from '../stores.js';

const VERSION = '1.52.0';

export default async function backlog({ size }) {
  const ours = await copyOfStore(size);
  const program = install();
  const theirs = newRepository('backlog-tasks');
  const call = (...args) => run(theirs, program, args);
  call('init', 'bench', '--defaults', '--integration-mode', 'none');
  call('config', 'set', 'remoteOperations', 'false');
  for (let number = 0; number < size; number++) {
    writeFileSync(join(theirs.cwd, `backlog/tasks/task-${number + 1} - Task.md`), markdownOf(number));
  }
  const free = (round) => 410 + 10 * round;
  const pairs = {
    List: [() => handoff(ours, ['list', '--limit', '0']), () => call('task', 'list', '--plain', '-s', 'To Do')],
    Show: [() => handoff(ours, ['show', 't5']), () => call('task', 'view', '6', '--plain')],
    Create: [() => handoff(ours, ['add', 'A new task']), () => call('task', 'create', 'A new task', '--plain')],
    Claim: [
      (round) => handoff(ours, ['claim', `t${free(round)}`]),
      (round) => call('task', 'edit', `${free(round) + 1}`, '-s', 'In Progress', '-a', 'me', '--plain'),
    ],
  };
  for (const [work, [mine, other]] of Object.entries(pairs)) {
    const ms = timeInTurns({ mine, other }, 3);
    const detail = `${Math.round(ms.mine)} ms against ${Math.round(ms.other)} ms`;
    report(`${work}, times faster than Backlog.md ${VERSION}`, ms.other / ms.mine, '×', {
      limit: 25,
      atLeast: true,
      detail,
    });
  }
}

function install() {
  const cwd = join(FOLDER, `backlog-${VERSION}`);
  const program = join(cwd, 'node_modules/.bin/backlog');
  mkdirSync(cwd, { recursive: true });
  if (!existsSync(program)) run({ cwd }, 'npm', ['install', '--prefix', '.', `backlog.md@${VERSION}`]);
  return program;
}

function markdownOf(number) {
  const { title, body, priority, labels, open } = sampleTask(number);
  return `---
id: TASK-${number + 1}
title: ${title}
status: ${open ? 'To Do' : 'Done'}
assignee: []
created_date: '2026-01-31 09:00'
labels:
  - ${labels[0]}
dependencies: []
priority: ${['high', 'high', 'medium', 'low'][priority]}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
${body}
<!-- SECTION:DESCRIPTION:END -->

## Implementation Notes

<!-- SECTION:NOTES:BEGIN -->
Seen again: ${title}
<!-- SECTION:NOTES:END -->
`;
}
