// One turn with an agent, in version 1 of the Agent Client Protocol. The agent uses its own files and terminal.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AgentCapabilities,
  type ClientContext,
  client,
  type McpServer,
  methods,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type Stream,
} from '@agentclientprotocol/sdk';
import { VERSION } from '../../../generated/version.js';
import type { Environment } from '../../../git/git.js';
import { SECRET_DIGESTS } from '../../../workspace/secret-digests.js';
import { type ClientEvent, type ClientSettings, LOST_SESSION } from './events.js';
import { isPermitted, optionFor } from './permissions.js';
import { Updates } from './updates.js';

export interface Turn extends ClientSettings {
  prompt: string;
  cwd: string;
  env: Environment;
  /** Asks the agent to cancel the turn. */
  signal: AbortSignal;
  emit(event: ClientEvent): void;
}

/** Agents report a turn's tokens in one of two ways, neither of which is in the stable protocol. */
interface TokenReport {
  usage?: { inputTokens?: number; outputTokens?: number; cachedReadTokens?: number; cachedWriteTokens?: number };
  _meta?: { quota?: { token_count?: { input_tokens?: number; output_tokens?: number } } };
}

const AUTH_REQUIRED = -32000;
/** Some agents go on replaying a conversation after they have said that it is loaded. */
const REPLAY_QUIET_MS = 300;
/** An agent may start an MCP server with only the variables that it is told. */
const SERVER_VARIABLE = /^(GIT_HANDOFF_\w+|PATH|HOME|TMPDIR|XDG_CONFIG_HOME)$/;

/** Resolves once the turn's last event is emitted. Rejects if the connection is lost before that. */
export function takeTurn(stream: Stream, turn: Turn): Promise<void> {
  return new AcpTurn(turn).run(stream);
}

class AcpTurn {
  private readonly turn: Turn;
  private readonly updates: Updates;
  /** Set once the prompt is sent. Earlier updates replay old turns. */
  private promptedSession: string | undefined;
  private heardAt = 0;

  constructor(turn: Turn) {
    this.turn = turn;
    this.updates = new Updates(turn.emit);
  }

  async run(stream: Stream): Promise<void> {
    try {
      await client({ name: 'git-handoff' })
        .onRequest(methods.client.session.requestPermission, ({ params }) => this.answer(params))
        .onNotification(methods.client.session.update, ({ params }) => {
          this.heardAt = performance.now();
          if (params.sessionId === this.promptedSession) this.updates.read(params.update);
        })
        .connectWith(stream, async (agent) => this.prompt(agent, await this.openSession(agent)));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.turn.emit({ type: 'error', code: error.code, message: messageOf(error) });
    }
  }

  private async openSession(agent: ClientContext): Promise<string> {
    const { cwd, resume, authMethod, emit } = this.turn;
    const { protocolVersion, agentCapabilities: can = {} } = await agent.request(methods.agent.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
      clientInfo: { name: 'git-handoff', version: VERSION },
    });
    if (protocolVersion !== PROTOCOL_VERSION)
      throw new RequestError(0, `it speaks version ${protocolVersion} of the protocol, and not ${PROTOCOL_VERSION}`);
    if (authMethod) await agent.request(methods.agent.authenticate, { methodId: authMethod });
    const place: NewSessionRequest = { cwd, mcpServers: this.mcpServers() };
    if (resume) await this.continueSession(agent, can, { ...place, sessionId: resume });
    const id = resume ?? (await agent.request(methods.agent.session.new, place)).sessionId;
    if (can.loadSession || can.sessionCapabilities?.resume) emit({ type: 'session', id });
    return id;
  }

  private async continueSession(
    agent: ClientContext,
    can: AgentCapabilities,
    session: { sessionId: string; cwd: string; mcpServers: McpServer[] },
  ): Promise<void> {
    try {
      if (can.sessionCapabilities?.resume) await agent.request(methods.agent.session.resume, session);
      else await agent.request(methods.agent.session.load, session);
    } catch (error) {
      if (!(error instanceof RequestError) || error.code === AUTH_REQUIRED) throw error;
      throw new RequestError(0, `${LOST_SESSION}: ${messageOf(error)}`);
    }
    this.heardAt = performance.now();
    while (performance.now() - this.heardAt < REPLAY_QUIET_MS) await sleep(REPLAY_QUIET_MS / 3);
  }

  private async prompt(agent: ClientContext, sessionId: string): Promise<void> {
    const { prompt: text, signal, emit } = this.turn;
    if (signal.aborted) return;
    signal.addEventListener('abort', () => agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => {}));
    this.promptedSession = sessionId;
    const response = await agent.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: 'text', text }] });
    // The updates that came just before the response may not have been handled yet.
    await sleep(0);
    const tokens = tokensIn(response as TokenReport);
    if (tokens) emit(tokens);
    // Some agents report a turn that was cancelled as one that ended by itself.
    if (!signal.aborted) emit({ type: 'end', stopReason: response.stopReason });
  }

  private answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const { permissions, cwd, signal, emit } = this.turn;
    const isAllowed = isPermitted(permissions, this.updates.askedAbout(toolCall), cwd);
    const option = signal.aborted ? undefined : optionFor(options, isAllowed);
    if (!isAllowed) emit({ type: 'remark', text: 'That was refused: outside the sandbox, this agent may not do it.' });
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  private mcpServers(): McpServer[] {
    const [command, ...args] = this.turn.mcpServer ?? [];
    // An agent may put these on a command line, where every user of the machine could read the digests.
    const env = Object.entries(this.turn.env)
      .filter(([name]) => SERVER_VARIABLE.test(name) && name !== SECRET_DIGESTS)
      .map(([name, value = '']) => ({ name, value }));
    return command ? [{ name: 'handoff', command, args, env }] : [];
  }
}

/** The cause of an "Internal error" is often only in its data. */
function messageOf({ message, data }: RequestError): string {
  const detail = typeof data === 'string' ? data : JSON.stringify(data ?? {});
  return detail === '{}' ? message : `${message}: ${detail}`;
}

function tokensIn({ usage, _meta }: TokenReport): ClientEvent | undefined {
  const count = _meta?.quota?.token_count;
  const sum = (...counts: unknown[]): number => counts.reduce((total: number, each) => total + (Number(each) || 0), 0);
  if (!usage) return count && { type: 'tokens', input: sum(count.input_tokens), output: sum(count.output_tokens) };
  const input = sum(usage.inputTokens, usage.cachedReadTokens, usage.cachedWriteTokens);
  return { type: 'tokens', input, output: sum(usage.outputTokens) };
}
