// The runner for any agent that speaks the Agent Client Protocol.
import { join } from 'node:path';
import { refused } from '../../../errors.js';
import { ownPackage } from '../../../sandbox/toolchains.js';
import { allowedPattern } from '../command-patterns.js';
import { type Driver, type Transcript, watchedBound } from '../runner.js';
import { noteAnswer, noteFailure, notePiece, noteToolCall, noteToolResult, usageOf } from '../transcript.js';
import { type ClientEvent, type ClientSettings, LOST_SESSION } from './events.js';

/** The protocol's codes for a missing login, a spent quota and an overloaded provider, as the HTTP status of each. */
const STATUS_OF_CODE = new Map([
  [-32000, 401],
  [-32003, 429],
  [-32004, 503],
]);
const UNFINISHED: Record<string, string> = {
  max_tokens: 'it reached its limit on tokens',
  max_turn_requests: 'it reached its limit on model requests',
  refusal: 'the model refused to go on',
  cancelled: 'it cancelled its turn',
};

export function acpDriver(name: string, authMethod: string | null): Driver<ClientEvent> {
  return {
    bound: watchedBound('The Agent Client Protocol'),
    lostSession: new RegExp(`^${LOST_SESSION}`),
    countsWholeSession: 'cost',

    commandFor({ access, isConfined, allowed, resume, folder }, own) {
      const root = ownPackage();
      if (!root) throw refused('cannot-run', `cannot start '${name}': git-handoff's own program was not found`);
      if (access === 'none')
        throw refused('cannot-run', `cannot start '${name}' without tools: its protocol cannot take them away`, {
          hint: `to let it keep them, run: git config handoff.runner.${name}.relayTools true`,
        });
      const level = isConfined ? 'all' : access === 'write' ? 'work' : 'read';
      const settings: ClientSettings = {
        permissions: { level, commands: allowedPattern(allowed) },
        mcpServer: access === 'write' ? [process.execPath, join(root, 'bin', 'git-handoff'), 'mcp'] : null,
        resume: resume ?? null,
        authMethod,
      };
      const path = join(folder, 'acp.json');
      return {
        through: [process.execPath, join(root, 'dist', 'acp-client.mjs'), path],
        args: own,
        // Gemini CLI starts no MCP server in a folder that it does not trust, and the protocol has no way to say so.
        env: { ...(access === 'write' && { GEMINI_CLI_TRUST_WORKSPACE: 'true' }) },
        files: { [path]: JSON.stringify(settings) },
      };
    },

    reader: (transcript) => (event) => read(transcript, event),
  };
}

function read(transcript: Transcript, event: ClientEvent): void {
  const { usage } = transcript;
  if (event.type === 'session') transcript.session = event.id;
  if (event.type === 'words') notePiece(transcript, event.text, event.isFirst);
  if (event.type === 'thinking') noteAnswer(transcript);
  if (event.type === 'tool') noteToolCall(transcript, event.text);
  if (event.type === 'result') noteToolResult(transcript, event.text, event.hasFailed);
  if (event.type === 'remark') transcript.log?.add('remark', event.text);
  if (event.type === 'cost') transcript.usage = usageOf([usage?.inputTokens], usage?.outputTokens, event.usd);
  if (event.type === 'tokens') transcript.usage = usageOf([event.input], event.output, usage?.costUsd ?? undefined);
  if (event.type === 'error') noteFailure(transcript, event.message, statusOf(event.code));
  if (event.type === 'end') noteEnd(transcript, event.stopReason);
}

/** Some agents give an HTTP status as the code. One gives 500 for any error, so there its words decide. */
function statusOf(code: number | null): number | undefined {
  if (code === null || code === 500) return undefined;
  return code >= 400 && code < 600 ? code : STATUS_OF_CODE.get(code);
}

/** Several agents end a turn as usual after its first request has failed, so an empty turn is a failure. */
function noteEnd(transcript: Transcript, stopReason: string): void {
  const isEmpty = transcript.message.trim() === '' && transcript.toolCalls === 0;
  if (stopReason !== 'end_turn') transcript.end = { error: UNFINISHED[stopReason] ?? `it stopped for '${stopReason}'` };
  else transcript.end = isEmpty ? { error: 'it ended its turn without a word or a tool call' } : 'finished';
}
