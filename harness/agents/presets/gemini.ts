import path from 'node:path';
import { z } from 'zod';
import { UNKNOWN_USAGE } from '../../spec/usage.js';
import { anyOf, GOOGLE_CLOUD_LOGIN, option, type Preset } from './preset.js';
import { amount, ifValid, parserOf, sessionId, type Fact, type Parser } from './stream.js';
import { toolCall, toolInput } from './tool-call.js';

const HEADLESS = ['--output-format', 'stream-json', '--approval-mode', 'yolo'];

export const gemini: Preset = {
  title: 'Gemini CLI',
  programs: ['gemini'],
  remedies: {
    install: 'Install it: npm install -g @google/gemini-cli',
    login: 'Run "gemini" and sign in, or set GEMINI_API_KEY.',
  },
  login: () =>
    anyOf(
      String.raw`GEMINI_(API_KEY|MODEL|CLI_HOME|CLI_SYSTEM_\w+_PATH|TELEMETRY_ENABLED)`,
      String.raw`GOOGLE_(API_KEY|GENAI_\w+|\w+_BASE_URL)`,
      GOOGLE_CLOUD_LOGIN,
    ),
  // It cuts a longer prompt short, and goes on.
  promptLimit: { most: 8 * 1024 * 1024, unit: 'bytes' },
  // 41 is its own code for a failed login. The others are the last byte of the provider's status.
  statusByExitCode: { 41: 401, [401 % 256]: 401, [403 % 256]: 403, [429 % 256]: 429 },
  invocation: ({ model, resume, mcp, workspace }, { args }) => ({
    args: [
      ...HEADLESS,
      ...option('--allowed-mcp-server-names', mcp?.name),
      ...option('--model', model),
      ...option('--resume', resume?.id),
      ...args,
    ],
    // Under --skip-trust it would not load the workspace's settings.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      [path.join(workspace, '.gemini/settings.json')]: {
        // It would load the nearest .env above the workspace, which is the user's, with all its keys.
        advanced: { ignoreLocalEnv: true },
        // It would refuse to read the vendored brief and skills, which git ignores.
        context: { fileFiltering: { respectGitIgnore: false } },
        // An empty list of tools would hide the server's too.
        ...(mcp && {
          mcpServers: { [mcp.name]: { httpUrl: mcp.url, trust: true } },
          tools: { core: [`mcp_${mcp.name}_*`] },
        }),
      },
    },
  }),
  parser: geminiParser,
};

const stats = z.object({ total_tokens: amount, input_tokens: amount, cached: ifValid(amount) });

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: sessionId }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_name: z.string(), parameters: toolInput }),
  z.object({ type: z.literal('tool_result'), error: ifValid(z.object({ type: z.string() })) }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: ifValid(z.object({ message: z.string() })),
    stats: ifValid(stats),
  }),
]);

const DENIED: Fact = { type: 'warning', message: 'Gemini CLI denied a tool call by a policy of its own.' };

function geminiParser(): Parser {
  let steps = 0;
  let awaitsModel = true;

  /** The model's first output after the prompt, or after a tool's result, is a new call. */
  function answer(said: Fact): Fact[] {
    if (!awaitsModel) return [said];
    awaitsModel = false;
    return [{ type: 'step' }, { type: 'usage', usage: { ...UNKNOWN_USAGE, steps: ++steps } }, said];
  }

  function readStats({ total_tokens: total, input_tokens: inputTokens, cached }: z.output<typeof stats>): Fact {
    // Its own `output_tokens` leaves out the thinking.
    const tokens = { inputTokens, cachedTokens: cached ?? null, outputTokens: Math.max(0, total - inputTokens) };
    return { type: 'usage', usage: { ...tokens, steps, costUsd: null } };
  }

  return parserOf(events, (event): Fact[] => {
    switch (event.type) {
      case 'init':
        return [{ type: 'session', id: event.session_id }];
      case 'message':
        return answer({ type: 'text-piece', text: event.content });
      case 'tool_use':
        return answer(toolCall(event.tool_name, event.parameters));
      case 'tool_result':
        awaitsModel = true;
        return event.error?.type === 'policy_violation' ? [DENIED] : [];
      case 'error':
        return [{ type: 'warning', message: event.message }];
      case 'result': {
        const failure = event.status === 'success' ? undefined : (event.error ?? { message: event.status });
        return [...(event.stats ? [readStats(event.stats)] : []), { type: 'end', failure }];
      }
    }
  });
}
