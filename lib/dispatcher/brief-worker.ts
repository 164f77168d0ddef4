// Gathers what a worker is told, and remembers it, so that a continued conversation gets only what is new.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { backgroundOf, outputOf } from '../actions/briefing.js';
import { examineHandoff } from '../actions/handoff/examine.js';
import type { AgentRun, Conversation } from '../agents/runners/run-agent.js';
import { readSavedJson, savePrivateFile } from '../files.js';
import type { Inspection } from '../generated/types.js';
import { splitNul } from '../git/git.js';
import { type Context, callerOf } from '../ledger/context.js';
import type { Snapshot } from '../ledger/snapshot.js';
import { presentLife } from '../model/attempts.js';
import { isBackFromHostReview } from '../model/pull-request.js';
import { unlandedBelow } from '../model/stack.js';
import { type Entry, isHandoff, type Task } from '../model/state.js';
import { askedRevision } from '../model/steering.js';
import { isSandboxOn } from '../sandbox/settings.js';
import { isEvidence } from '../views/entries.js';
import { toTaskView } from '../views/task-view.js';
import { type Briefing, workerPrompt } from '../views/worker-prompt.js';
import type { Workspace } from '../workspace/fingerprint.js';
import type { Attempt } from './attempt.js';
import { logsOf, type Run } from './job.js';
import { lastFailureOf } from './start.js';
import { storableWhole } from './whole-words.js';

/** In a task's logs, which stay in this clone. */
const LAST_TURN = 'last-turn.json';
const LAST_WORDS_LENGTH = 3000;

interface LastTurn {
  claim: string;
  agent: string;
  /** What the agent said last. */
  words: string;
  hasFinished: boolean;
  session: string | null;
  told: string[];
}

export interface Briefed {
  prompt: string;
  /** The prompt for an agent whose conversation proves to be gone. */
  freshPrompt: string;
  /** Call it when the agent has ended, with the ids of the words that it was given after its prompt. */
  remember(result: AgentRun, words: string[]): Promise<void>;
}

interface Situation extends Pick<Briefing, 'conflicts' | 'isTakenBack' | 'setupFailure'> {
  snapshot: Snapshot;
  workspace: Workspace;
  /** The commit that the work is built on: the target, or what it is stacked on. */
  ground: string;
  resume: Conversation | undefined;
}

export async function briefWorker(run: Run, attempt: Attempt, situation: Situation): Promise<Briefed> {
  const { holder, task, policy, target } = attempt;
  const { snapshot, workspace, ground, resume, ...worktree } = situation;
  const { board } = snapshot;
  const folder = logsOf(run, task.name);
  const save = (turn: LastTurn): void => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    savePrivateFile(join(folder, LAST_TURN), JSON.stringify(turn), { durable: false });
  };
  const stored = readSavedJson<LastTurn>(join(folder, LAST_TURN));
  const life = presentLife(board.effectiveHistory(task.uid));
  const last = life.some(({ id }) => id === stored?.claim) ? stored : undefined;
  const [background, handoff, failure, changed] = await Promise.all([
    backgroundOf(holder, board, task, policy),
    handoffOf(holder, snapshot, task),
    failureOf(run, attempt, snapshot),
    changedSoFar(holder, ground, workspace),
  ]);
  const { whole, continued, keys } = workerPrompt({
    ...worktree,
    task: toTaskView(board, task, holder.now()),
    revision: askedRevision(board, task),
    agent: holder.agent,
    target: target.name,
    // The worktree is set up already, and the earlier work is in it.
    background: { ...background, setup: [], earlierWork: [] },
    handoff,
    changed,
    standsOn: unlandedBelow(board, task).map(({ name }) => name),
    lastWords: last?.words && !isInLedger(last, life) ? { agent: last.agent, text: last.words } : undefined,
    failure,
    mayAnswerReview: isBackFromHostReview(board, task),
    isConfined: isSandboxOn(run.context),
  });
  // If this process is killed, nobody knows what the agent has read, so it is then told everything.
  if (last?.session) save({ ...last, session: null });
  return {
    prompt: resume && resume.session === last?.session ? continued(last.told) : whole,
    freshPrompt: whole,
    async remember({ outcome, message, toolCalls, conversation }, words) {
      const hasRead = message !== '' || toolCalls > 0;
      if (!hasRead) return;
      const said = await storableWhole(message, holder);
      save({
        claim: task.claim?.id ?? '',
        agent: holder.agent,
        words: said.length > LAST_WORDS_LENGTH ? `…${said.slice(-LAST_WORDS_LENGTH).toWellFormed()}` : said,
        hasFinished: outcome === 'finished',
        session: conversation?.session ?? null,
        told: [...keys, ...words],
      });
    },
  };
}

/** The closing words of a turn that ended in a submission or a question are in the brief already. */
function isInLedger({ claim, hasFinished }: LastTurn, life: Entry[]): boolean {
  const quotesAgent = ({ type, annotations = {} }: Entry): boolean =>
    annotations.submission !== undefined || (type === 'block' && !annotations.stuck);
  const isOfClaim = ({ preconditions }: Entry): boolean => 'claim' in preconditions && preconditions.claim === claim;
  return hasFinished && life.filter(isOfClaim).some(quotesAgent);
}

async function handoffOf(holder: Context, snapshot: Snapshot, task: Task): Promise<Inspection | undefined> {
  const entry = presentLife(snapshot.board.effectiveHistory(task.uid)).findLast(isHandoff);
  const hasSomethingToSay = entry && Object.keys(entry.body.handoff.context).length > 0;
  return hasSomethingToSay ? examineHandoff(holder, snapshot, { task, entry }) : undefined;
}

/** The brief has the output of a submission that came back. This is for an attempt that ended before one was made. */
async function failureOf(run: Run, attempt: Attempt, { board }: Snapshot): Promise<Briefing['failure']> {
  const { holder, job, journal } = attempt;
  const { last } = attempt.past;
  if (last?.type !== 'note') return undefined;
  const { evidence, outcome } = last.annotations?.attempt ?? {};
  const failed = evidence ? board.entry(evidence) : undefined;
  const captured = failed && isEvidence(failed) ? await outputOf(holder, failed).catch(() => null) : null;
  const isOwnCrash = outcome === 'crashed' && last.author.key === callerOf(holder).key;
  const output = captured ?? (isOwnCrash ? lastFailureOf(run, job) : journal.hookOutput);
  return output ? { attempt: last.id, output } : undefined;
}

async function changedSoFar(holder: Context, ground: string, { fingerprint, changes }: Workspace): Promise<string[]> {
  const paths = changes.map(({ path }) => path);
  if (!fingerprint.head || fingerprint.head === ground) return paths;
  const range = `${ground}...${fingerprint.head}`;
  const { stdout } = await holder.repository.git.run(['diff', '--name-only', '--no-renames', '-z', range, '--']);
  return [...new Set([...splitNul(stdout).map(String), ...paths])];
}
