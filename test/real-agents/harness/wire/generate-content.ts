// The Gemini API, as Gemini CLI uses it.
import type { Message, ToolStep } from '../script.js';
import { type Protocol, RESETS_IN_SECONDS, textOf } from './protocol.js';

interface Turn {
  role?: string;
  parts: { text?: string; functionResponse?: { response: object } }[];
}

interface Body {
  systemInstruction?: Turn;
  contents: Turn[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

function readTurn({ role, parts }: Turn): Message[] {
  return parts.flatMap(({ text, functionResponse }): Message[] => {
    if (functionResponse) return [{ role: 'tool', text: Object.values(functionResponse.response).join('\n') }];
    return text === undefined ? [] : [{ role: role === 'model' ? 'assistant' : 'user', text }];
  });
}

function toolCall(step: ToolStep): [name: string, input: unknown] {
  switch (step.kind) {
    case 'shell':
      return ['run_shell_command', { command: step.command }];
    case 'write':
      return ['write_file', { file_path: step.path, content: step.content }];
    case 'edit':
      return [
        'replace',
        { file_path: step.path, instruction: 'Edit', old_string: step.before, new_string: step.after },
      ];
    case 'mcp':
      return [`mcp_${step.server}_${step.tool}`, step.input];
    case 'tool':
      return [step.name, step.input];
  }
}

function stream(part: object): string {
  const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

const STATUS_NAMES = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED', 500: 'INTERNAL' };
const DETAIL = 'type.googleapis.com/google.rpc';

export const generateContent: Protocol<Body> = {
  path: '/v1beta/models/gemini-2.5-flash:streamGenerateContent',
  read: (body) => ({
    messages: [{ role: 'system', text: textOf(body.systemInstruction?.parts) }, ...body.contents.flatMap(readTurn)],
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
  }),
  say: (text) => stream({ text }),
  call(step, id) {
    const [name, args] = toolCall(step);
    return stream({ functionCall: { id, name, args } });
  },
  error: (code, message) => ({ error: { code, message, status: STATUS_NAMES[code] } }),
  usageLimit: () => ({
    body: {
      error: {
        code: 429,
        message: `You exceeded your current quota. Please retry in ${RESETS_IN_SECONDS}s.`,
        status: STATUS_NAMES[429],
        details: [
          { '@type': `${DETAIL}.QuotaFailure`, violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }] },
          { '@type': `${DETAIL}.RetryInfo`, retryDelay: `${RESETS_IN_SECONDS}s` },
        ],
      },
    },
  }),
};
