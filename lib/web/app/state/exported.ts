// Answers the app from the data inside an exported file.
import { listGoals } from '../../queries/goals.js';
import { graphAround } from '../../queries/graph.js';
import { listTasks } from '../../queries/list.js';
import type { DataOf, ExportBoot, IndexedTask, ParamsOf, Resource } from '../../shapes.js';
import { RequestError } from './server.js';

const FOR_ALL = "'git handoff board --html FILE --limit 0' writes all tasks";

const READERS: { [Name in Resource]?: (file: ExportBoot, params: ParamsOf<Name>) => DataOf<Name> } = {
  morning: ({ morning }) => morning,
  signatures: ({ signatures }) => signatures,
  tasks: ({ index }, query) => listTasks(index, query),
  goals: ({ index }) => listGoals(index),
  graph: (file, { name, find }) => graphAround(file.index, indexed(file, name), find),
  task(file, { name }) {
    const { uid, title } = indexed(file, name).row;
    const task = file.tasks.find(({ row }) => row.uid === uid);
    return task ?? absent(`'${name}' (${title}) was left out of this file by its limit`, FOR_ALL);
  },
  report: ({ reports }, { sha256 }) =>
    reports.find((report) => report.sha256 === sha256) ??
    absent(
      'it is private, sealed or redacted, or this file had no room for it',
      `run 'git handoff cat ${sha256.slice(0, 12)}'`,
    ),
};

export function readExport<Name extends Resource>(file: ExportBoot, name: Name, params: ParamsOf<Name>): DataOf<Name> {
  const read = READERS[name];
  return read ? read(file, params) : absent('an exported file does not hold it', "run 'git handoff board --serve'");
}

function indexed({ index, morning }: ExportBoot, name: string): IndexedTask {
  const task = index.find(({ row }) => row.name === name);
  if (task) return task;
  return index.length < morning.taskCount
    ? absent(`no task is named '${name}', or it was left out of this file by its limit`, FOR_ALL)
    : absent(`no task was named '${name}' when this file was made`, null);
}

function absent(message: string, hint: string | null): never {
  throw new RequestError({ code: 'not-exported', message, hint });
}
