// The statements that take a submission from its pull request back to the workers.
import { failingPart } from '../../forges/failing-part.js';
import type { Check, Forge, PullRequest } from '../../forges/forge.js';
import type { Attachment, LineComment } from '../../generated/types.js';
import type { Step } from '../../ledger/compose.js';
import type { Context } from '../../ledger/context.js';
import { storeReport } from '../../ledger/reports/reports.js';
import { readSnapshot } from '../../ledger/snapshot.js';
import { placeOf } from '../../model/line-comments.js';
import { lines, oneLine } from '../../views/text.js';
import { findSecret } from '../../workspace/secrets.js';
import { checkComments, rejectionStatements } from '../rejection.js';
import { returnStatement } from '../statements.js';
import { isHostError, isHostOutage } from './host.js';
import { newWordsIn, type Request, type Requests } from './requests.js';
import type { Head, Scene } from './survey.js';

const MOST = { logs: 3, logBytes: 6000, checks: 20, reviewLength: 50_000 };

export async function rejectionSteps(
  { context, board, task }: Scene,
  url: string,
  { items }: Requests,
): Promise<Step[]> {
  const general: string[] = [];
  const placed: LineComment[] = [];
  const room = Math.floor(MOST.reviewLength / items.length);
  for (const item of items) {
    const text = await wordsOf(context, item, room);
    if (item.path) placed.push({ file: item.path, line: item.line || null, text });
    else general.push(text);
  }
  const reason = [`Changes were asked for in ${url}`, ...general].join('\n\n');
  return rejectionStatements(board, task, reason, checkComments(context, placed));
}

/** Whoever closes a pull request often says why, which the person who is asked and the next worker both need. */
export async function withClosingWords(scene: Scene, pullRequest: PullRequest, question: string): Promise<string> {
  const { context, host, memory } = scene;
  if (pullRequest.state !== 'closed') return question;
  const { items } = newWordsIn(await host.feedbackOn(pullRequest), memory?.relayed ?? []);
  const paragraphs = [question];
  for (const item of items) {
    const place = item.path ? `On ${oneLine(placeOf({ file: item.path, line: item.line }))}, ` : '';
    paragraphs.push(place + (await wordsOf(context, item, Math.floor(MOST.reviewLength / items.length))));
  }
  return paragraphs.join('\n\n');
}

/** The failing part of each log is stored as a report, which the store's privacy mode covers. */
export async function failureSteps(scene: Scene, url: string, head: Head, failed: Check[]): Promise<Step[]> {
  const { context, host, task } = scene;
  const listed: string[] = [];
  for (const check of failed.slice(0, MOST.checks)) {
    const parts = [check.name, check.summary, check.url ?? ''].map((part) => oneLine(part, 300));
    listed.push(`- ${await storable(context, parts.filter(Boolean).join(': '))}`);
  }
  const reason = lines(`CI failed on ${url}:`, ...listed);
  const logs = await logsOf(host.forge, failed);
  const steps: Step[] = [];
  if (logs) {
    const body: Attachment = {
      kind: 'file',
      name: 'ci.log',
      after: { head: head.commit, branch: null, content: head.tree, dirty: false },
      report: await storeReport(context, await readSnapshot(context, { quiet: true }), Buffer.from(logs), {}),
    };
    steps.push({ type: 'capture', subject: task.uid, preconditions: {}, body });
  }
  steps.push((earlier, board) => {
    const evidence = (logs && earlier.at(-1)) || null;
    return returnStatement(board, board.requireTask(task.uid), reason, { why: 'failed', evidence });
  });
  return steps;
}

async function logsOf(forge: Forge, failed: Check[]): Promise<string> {
  const jobs = failed.filter(({ job }) => job !== null).slice(0, MOST.logs);
  const parts: string[] = [];
  for (const check of jobs) {
    const log = await forge.jobLog(check).catch((error: unknown) => {
      // A token that may not read logs still tells the worker which check failed.
      if (!isHostError(error) || isHostOutage(error)) throw error;
    });
    if (log) parts.push(`${oneLine(check.name)}:\n${failingPart(log, Math.floor(MOST.logBytes / jobs.length))}\n`);
  }
  return parts.join('\n');
}

async function wordsOf(context: Context, { login, body, url }: Request, room: number): Promise<string> {
  const whole = await storable(context, body || 'Please make changes.');
  const text = whole.length > room ? `${whole.slice(0, room).toWellFormed()}… (the rest is at ${url})` : whole;
  return `${oneLine(login)}: ${text}`;
}

/** The ledger can never forget a secret, while a comment at the host can be deleted. */
async function storable(context: Context, text: string): Promise<string> {
  const kind = await findSecret(text, context.repository.git.env);
  return kind ? `(left out, as it looks as if it holds ${kind})` : text.replaceAll('\0', '').toWellFormed();
}
