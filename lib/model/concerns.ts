// The ways in which a task's own workers lowered its gate. They are derived from the history, so a worker cannot avoid
// one by leaving out an annotation.
import type { Author, Concern, Definition } from '../generated/types.js';
import type { Board } from './board.js';
import { commandText } from './command-line.js';
import { questionsIn } from './questions.js';
import { sameCommand } from './rules/evidence.js';
import { isSameAuthor } from './stage.js';
import type { Entry, EntryOf, Task } from './state.js';

/** A task's concerns, oldest first within each kind. */
export function concernsOf(board: Board, task: Task, history: Entry[] = board.effectiveHistory(task.uid)): Concern[] {
  const workers = [...task.runs, task.claim ?? []].flat().map(({ holder }) => holder);
  const isWorker = (author: Author): boolean => workers.some((worker) => isSameAuthor(author, worker));
  const concern = (kind: Concern['kind'], { id, author }: Entry, text: string): Concern => ({
    kind,
    task: task.name,
    agent: author.agent,
    envelope: id,
    text,
  });
  const weakened = history.flatMap((entry) => {
    if (entry.type !== 'edit' || !isWorker(entry.author)) return [];
    const before = (board.entry(entry.preconditions.revision) as EntryOf<'add' | 'edit'>).body.definition;
    const stillGone = dropped(before, task.definition);
    const gone = dropped(before, entry.body.definition).filter((each) => stillGone.includes(each));
    return gone.length > 0 ? [concern('weakened', entry, `removed its own requirement of ${gone.join(' and ')}`)] : [];
  });
  const narrowed = history.flatMap((entry, index) => {
    const pathsIn = ({ type, annotations }: Entry): string[] | undefined =>
      type === 'note' ? annotations?.repositories?.paths : undefined;
    if (!pathsIn(entry) || !isWorker(entry.author)) return [];
    const before = history.slice(0, index).map(pathsIn).findLast(Boolean) ?? [];
    const gone = before.filter((path) => !pathsIn(entry)?.includes(path) && !task.scanRepositories?.includes(path));
    return gone.length > 0
      ? [concern('weakened', entry, `removed its own requirement of a scan of ${gone.join(' and ')}`)]
      : [];
  });
  const questions = questionsIn(history).flatMap(({ question, answer, bypass }) => {
    if (bypass) return [concern('unanswered', bypass, 'took the task on while it waited for a person to answer')];
    const isOwn = answer && question.preconditions.claim && isSameAuthor(answer.author, question.author);
    return isOwn ? [concern('self-answered', answer, 'answered its own question for a person')] : [];
  });
  return [...weakened, ...narrowed, ...questions];
}

/** The requirements of one definition that another lacks, in words. */
function dropped(before: Definition, after: Definition): string[] {
  const commands = before.commands.filter((command) => !after.commands.some((kept) => sameCommand(kept, command)));
  return [
    ...commands.map((command) => `'${commandText(command)}'`),
    ...(before.scan && before.scan !== after.scan ? [`a scan that concludes: ${before.scan}`] : []),
  ];
}
