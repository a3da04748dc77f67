import { claudeParser } from './claude-stream.js';
import { anyOf, AWS_LOGIN, GOOGLE_CLOUD_LOGIN, option, type Preset } from './preset.js';

const HEADLESS = ['-p', '--output-format', 'stream-json', '--verbose'];
/** Permission is given tool by tool, since the flag that skips it altogether is refused for root. */
const BUILDER_ARGS = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,WebFetch,WebSearch'];

export const claude: Preset = {
  title: 'Claude Code',
  programs: ['claude'],
  remedies: {
    install: 'Install it: npm install -g @anthropic-ai/claude-code',
    login: 'Run "claude" and use /login, or set ANTHROPIC_API_KEY.',
  },
  login: (_, env) =>
    anyOf(
      String.raw`ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|(USE|SKIP|CLIENT|DISABLE)_\w+)`,
      'DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER)',
      env.CLAUDE_CODE_USE_BEDROCK && AWS_LOGIN,
      env.CLAUDE_CODE_USE_VERTEX && String.raw`${GOOGLE_CLOUD_LOGIN}|CLOUD_ML_REGION|VERTEX_REGION_\w+`,
    ),
  invocation: ({ model, resume, mcp }, { args }) => ({
    args: [
      ...HEADLESS,
      ...(mcp ? judgeArgs(mcp.name, mcp.url) : BUILDER_ARGS),
      ...option('--model', model),
      ...option('--resume', resume?.id),
      ...args,
    ],
  }),
  parser: claudeParser,
};

function judgeArgs(name: string, url: string): string[] {
  const servers = JSON.stringify({ mcpServers: { [name]: { type: 'http', url } } });
  return ['--tools', '', '--strict-mcp-config', '--mcp-config', servers, '--allowedTools', `mcp__${name}`];
}
