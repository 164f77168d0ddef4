// Brings a person's words to the agent of one attempt, and records in the ledger which of them it was given. A word that
// is not recorded keeps the work from being submitted, so a run that is killed at any step loses none.
import type { AgentSession } from '../agents/runners/session.js';
import { noteStatement } from '../landing/statements.js';
import { orWarn } from '../ledger/aftermath.js';
import type { Context } from '../ledger/context.js';
import { readSnapshot } from '../ledger/snapshot.js';
import { transact } from '../ledger/transaction.js';
import type { Board } from '../model/board.js';
import type { Task } from '../model/state.js';
import { unseenWords, type Word } from '../model/steering.js';
import { plural } from '../views/text.js';
import { steeringMessage } from '../views/word-text.js';

export class Steering {
  /** The ids of the words that the agent was given after its prompt. */
  readonly delivered: string[] = [];
  private readonly author: Context;
  private readonly tell: (text: string) => void;
  /** With the claim under which the agent works, and the definition that it was last told of. */
  private task: Task;
  private session: AgentSession | undefined;
  private readonly given = new Set<string>();
  /** The words that the session has not yet passed on, in the order in which they were sent. */
  private readonly sent: { word: Word; task: Task }[] = [];
  private work: Promise<unknown> = Promise.resolve();

  constructor(author: Context, task: Task, tell: (text: string) => void) {
    this.author = author;
    this.task = task;
    this.tell = tell;
  }

  /** Call it with the board from which the agent's prompt was made, as that has every word so far. */
  async noteBriefed(board: Board): Promise<void> {
    const words = unseenWords(board, this.task);
    for (const { id } of words) this.given.add(id);
    await this.record(words);
  }

  attach(session: AgentSession): void {
    this.session = session;
    session.on('delivered', (messages) => {
      const delivered = this.sent.splice(0, messages.length);
      const { definition, revision } = delivered.at(-1)?.task ?? this.task;
      this.task = { ...this.task, definition, revision };
      this.delivered.push(...delivered.map(({ word }) => word.id));
      this.inTurn(() => this.record(delivered.map(({ word }) => word)));
    });
    // A word may have come while the agent was being started.
    this.inTurn(async () => this.offer((await readSnapshot(this.author, { quiet: true })).board));
  }

  /** Sends the words on this board that the agent lacks. */
  offer(board: Board): void {
    const task = board.task(this.task.uid);
    if (!this.session || !task || task.claim?.id !== this.task.claim?.id) return;
    for (const word of unseenWords(board, task).filter(({ id }) => !this.given.has(id))) {
      const message = steeringMessage(board, word, task);
      if (!this.session.send(message)) return;
      this.given.add(word.id);
      this.sent.push({ word, task });
    }
  }

  /** Call it once the agent has ended. Resolves to the task as the agent last knew it. */
  async finish(): Promise<Task> {
    this.session = undefined;
    await this.work;
    return this.task;
  }

  private inTurn(step: () => Promise<void>): void {
    const failure = `the agent of '${this.task.name}' will be given a person's word at its next start`;
    this.work = this.work.then(() => orWarn(this.author, failure, step));
    // A bug surfaces in `finish`, and must not end the process before that.
    this.work.catch(() => {});
  }

  /** It needs no remote: the submission takes it along. */
  private async record(words: Word[]): Promise<void> {
    if (words.length === 0) return;
    const counts = ['note', 'edit'].flatMap((kind) => {
      const { length } = words.filter(({ type }) => type === kind);
      return length > 0 ? plural(length, kind) : [];
    });
    const text = `${this.author.agent} was given ${counts.join(' and ')} from a person`;
    const note = noteStatement(this.task, text, { heard: { words: words.map(({ id }) => id) } });
    await transact(this.author, { verb: 'run', request: {}, decide: () => [note] });
    this.tell(text);
  }
}
