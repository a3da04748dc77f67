import path from 'node:path';
import { geminiParser } from './gemini-stream.js';
import { anyOf, CHECK_TIMEOUT_MS, GOOGLE_CLOUD_LOGIN, option, type Preset } from './preset.js';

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
  // It silently truncates a longer prompt.
  promptLimit: { most: 8 * 1024 * 1024, unit: 'bytes' },
  // 41 is its own code for a failed login. The others are the last byte of the provider's status.
  statusByExitCode: {
    41: 401,
    [401 % 256]: 401,
    [403 % 256]: 403,
    [429 % 256]: 429,
    [500 % 256]: 500,
    [503 % 256]: 503,
  },
  invocation: ({ model, resume, mcp, checkTool, workspace }, { args }) => ({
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
        ...(checkTool && {
          mcpServers: { [checkTool.name]: { httpUrl: checkTool.url, trust: true, timeout: CHECK_TIMEOUT_MS } },
        }),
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
